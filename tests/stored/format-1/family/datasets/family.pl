% What the target is true of.
pos(grandmother(ada, dora)).
pos(grandmother(ada, eli)).
pos(grandmother(ada, finn)).
pos(grandmother(bea, gus)).
pos(grandmother(cleo, hana)).

% What it is false of. Near misses teach the most.
neg(grandmother(abe, dora)).
neg(grandmother(abe, finn)).
neg(grandmother(ben, gus)).
neg(grandmother(cal, hana)).
neg(grandmother(ada, ben)).
neg(grandmother(ada, gus)).
neg(grandmother(ada, hana)).
neg(grandmother(bea, dora)).
neg(grandmother(bea, finn)).
neg(grandmother(bea, hana)).
neg(grandmother(cleo, gus)).
neg(grandmother(cleo, dora)).
neg(grandmother(dora, ada)).
neg(grandmother(dora, gus)).
neg(grandmother(hana, eli)).

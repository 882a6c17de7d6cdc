% A few pairs of a string and what it should become. Replace them with your own.
% The more they differ, the likelier the program is the one that you mean.
pos(transform("ada lovelace", "Lovelace, A.")).
pos(transform("alan mathison turing", "Turing, A.")).
pos(transform("Grace Hopper", "Hopper, G.")).
pos(transform("KURT GOEDEL", "Goedel, K.")).
pos(transform("alonzo church", "Church, A.")).

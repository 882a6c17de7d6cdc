% Background knowledge: ordinary Prolog, with a mode for each predicate that rules may use.
% In a mode, +type is an input, -type an output, and #type a constant for gelog to choose.

:- op(200, fy, #).
:- discontiguous modeb/2.

% The target: what gelog is to learn.
modeh(1, grandmother(+person, +person)).

% The first argument is how many answers a call may have: 1, or * for any number.
modeb(*, parent(+person, -person)).
parent(ada, ben).    parent(ada, cleo).   parent(abe, ben).    parent(abe, cleo).
parent(ben, dora).   parent(ben, eli).    parent(bea, dora).   parent(bea, eli).
parent(cleo, finn).  parent(cal, finn).   parent(dora, gus).   parent(finn, hana).

modeb(1, sex(+person, #sex)).
sex(ada, female).  sex(bea, female).  sex(cleo, female).  sex(dora, female).  sex(hana, female).
sex(abe, male).    sex(ben, male).    sex(cal, male).     sex(eli, male).     sex(finn, male).
sex(gus, male).

% A predicate may be a rule too.
modeb(*, sibling(+person, -person)).
sibling(A, B) :- parent(P, A), parent(P, B), A \== B.

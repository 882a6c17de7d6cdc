% The geometry of the chess board, for the King-Rook vs. King endgame.
% To add a predicate, write its clauses and one modeb line:
%   +type is an input, -type an output, and #type a constant for gelog to choose.

:- op(200, fy, #).
:- discontiguous modeb/2.

% forbidden(WhiteKing, WhiteRook, BlackKing): with Black to move, the game is drawn or over.
modeh(1, forbidden(+square, +square, +square)).

modeb(1, file(+square, #int)).
file(Square, File) :- square(Square, File, _).

modeb(1, rank(+square, #int)).
rank(Square, Rank) :- square(Square, _, Rank).

modeb(1, file_distance(+square, +square, #int)).
file_distance(A, B, Files) :- square(A, FileA, _), square(B, FileB, _), Files is abs(FileA - FileB).

modeb(1, rank_distance(+square, +square, #int)).
rank_distance(A, B, Ranks) :- square(A, _, RankA), square(B, _, RankB), Ranks is abs(RankA - RankB).

% In king's moves.
modeb(1, distance(+square, +square, #int)).
distance(A, B, Moves) :-
    square(A, FileA, RankA),
    square(B, FileB, RankB),
    Moves is max(abs(FileA - FileB), abs(RankA - RankB)).

modeb(1, adjacent(+square, +square)).
adjacent(A, B) :- distance(A, B, 1).

modeb(1, apart(+square, +square)).
apart(A, B) :- distance(A, B, Moves), Moves > 1.

modeb(1, same_file(+square, +square)).
same_file(A, B) :- square(A, File, _), square(B, File, _).

modeb(1, same_rank(+square, +square)).
same_rank(A, B) :- square(A, _, Rank), square(B, _, Rank).

modeb(1, on_edge(+square)).
on_edge(Square) :- square(Square, File, Rank), ( outermost(File) -> true ; outermost(Rank) ).

modeb(1, in_corner(+square)).
in_corner(Square) :- square(Square, File, Rank), outermost(File), outermost(Rank).

outermost(1).
outermost(8).

% square(Name, File, Rank)
square(a1,1,1). square(a2,1,2). square(a3,1,3). square(a4,1,4).
square(a5,1,5). square(a6,1,6). square(a7,1,7). square(a8,1,8).
square(b1,2,1). square(b2,2,2). square(b3,2,3). square(b4,2,4).
square(b5,2,5). square(b6,2,6). square(b7,2,7). square(b8,2,8).
square(c1,3,1). square(c2,3,2). square(c3,3,3). square(c4,3,4).
square(c5,3,5). square(c6,3,6). square(c7,3,7). square(c8,3,8).
square(d1,4,1). square(d2,4,2). square(d3,4,3). square(d4,4,4).
square(d5,4,5). square(d6,4,6). square(d7,4,7). square(d8,4,8).
square(e1,5,1). square(e2,5,2). square(e3,5,3). square(e4,5,4).
square(e5,5,5). square(e6,5,6). square(e7,5,7). square(e8,5,8).
square(f1,6,1). square(f2,6,2). square(f3,6,3). square(f4,6,4).
square(f5,6,5). square(f6,6,6). square(f7,6,7). square(f8,6,8).
square(g1,7,1). square(g2,7,2). square(g3,7,3). square(g4,7,4).
square(g5,7,5). square(g6,7,6). square(g7,7,7). square(g8,7,8).
square(h1,8,1). square(h2,8,2). square(h3,8,3). square(h4,8,4).
square(h5,8,5). square(h6,8,6). square(h7,8,7). square(h8,8,8).

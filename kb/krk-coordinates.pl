% The chess board as bare coordinates, for the King-Rook vs. King endgame.
% Nothing here knows how a piece moves: adjacency must be built from successor/2 and equal/2.

:- discontiguous modeb/2.

% forbidden(WhiteKing, WhiteRook, BlackKing): with Black to move, the game is drawn or over.
modeh(1, forbidden(+square, +square, +square)).

modeb(1, file(+square, -coordinate)).
file(Square, File) :- atom_codes(Square, [Letter, _]), File is Letter - 0'a + 1.

modeb(1, rank(+square, -coordinate)).
rank(Square, Rank) :- atom_codes(Square, [_, Digit]), Rank is Digit - 0'0.

modeb(1, successor(+coordinate, +coordinate)).
successor(A, B) :- B =:= A + 1.

modeb(1, less_than(+coordinate, +coordinate)).
less_than(A, B) :- A < B.

modeb(1, equal(+coordinate, +coordinate)).
equal(A, B) :- A =:= B.

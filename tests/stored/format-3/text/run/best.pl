% Rule 1: 4 positive
stem(File, Stem) :- up_to(File, ".", Stem).

% From gelog's vocabulary, so that this file runs alone. Edit only what is above this line.

mark(Mark) :-
    one_of(Mark, [" ", ", ", ",", ".", "-", "_", "/", ":", ";", "@", "=", "(", ")", " - ", ": ", "; ",
                  ". ", "[", "]", "<", ">", "#", "|", "\\", "&", "?", "+", "*", "'", "\"", "\n"]).

one_of(Choice, Choices) :- ( var(Choice) -> member(Choice, Choices) ; memberchk(Choice, Choices) ).

up_to(Text, Mark, Front) :- mark(Mark), once(around(Text, Mark, Found, _)), Front = Found.

around(Text, Mark, Front, Back) :-
    sub_string(Text, Before, _, After, Mark),
    sub_string(Text, 0, Before, _, Front),
    sub_string(Text, _, After, 0, Back).

% A vocabulary for changing strings. gelog finds out what each predicate does by calling it, so you
% may add your own: write its clauses and a modeb line.
% In a mode, +type is an input, -type an output, and #type a constant for gelog to choose.

:- op(200, fy, #).
:- multifile modeb/2, part_step/1.

% The target: a function from one string to another.
modeh(1, transform(+text, -text)).

% The constants to choose from.
mark(Mark) :-
    one_of(Mark, [" ", ", ", ",", ".", "-", "_", "/", ":", ";", "@", "=", "(", ")", " - ", ": ", "; ",
                  ". ", "[", "]", "<", ">", "#", "|", "\\", "&", "?", "+", "*", "'", "\"", "\n"]).
count(Count) :- between(1, 10, Count).
kind(Kind) :- one_of(Kind, [digit, alpha, alnum, upper, lower, space, punct]).

one_of(Choice, Choices) :- ( var(Choice) -> member(Choice, Choices) ; memberchk(Choice, Choices) ).

% Joining. With a #text, a fixed string from the examples can go on either side.
modeb(1, glue(+text, +text, -text)).
modeb(1, glue(#text, +text, -text)).
modeb(1, glue(+text, #text, -text)).
glue(Left, Right, Text) :- string(Left), string(Right), string_concat(Left, Right, Text).

modeb(1, no_text(-text)).
no_text("").

% Case and spaces.
modeb(1, upper_case(+text, -text)).
upper_case(Text, Upper) :-
    % Without a wide character, SWI-Prolog 9.0 aborts on the micro sign and on y with two dots.
    string_concat(Text, "\u20AC", Wide), string_upper(Wide, Marked), sub_string(Marked, 0, _, 1, Upper).

modeb(1, lower_case(+text, -text)).
lower_case(Text, Lower) :- string_lower(Text, Lower).

modeb(1, capitalised(+text, -text)).
capitalised(Text, Result) :-
    initial(Text, First), string_concat(First, Rest, Text),
    upper_case(First, Upper), string_lower(Rest, Lower), string_concat(Upper, Lower, Result).

modeb(1, tidy_spaces(+text, -text)).
tidy_spaces(Text, Tidy) :- normalize_space(string(Tidy), Text).

% Cutting at a mark. These fail if it is not there.
modeb(*, up_to(+text, #mark, -text)).
up_to(Text, Mark, Front) :- mark(Mark), once(around(Text, Mark, Found, _)), Front = Found.

modeb(*, past(+text, #mark, -text)).
past(Text, Mark, Back) :- mark(Mark), once(around(Text, Mark, _, Found)), Back = Found.

modeb(*, up_to_last(+text, #mark, -text)).
up_to_last(Text, Mark, Front) :-
    mark(Mark), findall(Each, around(Text, Mark, Each, _), All), last(All, Front).

modeb(*, past_last(+text, #mark, -text)).
past_last(Text, Mark, Back) :-
    mark(Mark), findall(Each, around(Text, Mark, _, Each), All), last(All, Back).

around(Text, Mark, Front, Back) :-
    sub_string(Text, Before, _, After, Mark),
    sub_string(Text, 0, Before, _, Front),
    sub_string(Text, _, After, 0, Back).

% Cutting by count. These fail if the text is too short.
modeb(1, initial(+text, -text)).
initial(Text, Initial) :- sub_string(Text, 0, 1, _, Initial).

modeb(*, first_chars(+text, #count, -text)).
first_chars(Text, Count, Front) :- count(Count), sub_string(Text, 0, Count, _, Front).

modeb(*, last_chars(+text, #count, -text)).
last_chars(Text, Count, Back) :- count(Count), sub_string(Text, _, Count, 0, Back).

modeb(*, all_but_first(+text, #count, -text)).
all_but_first(Text, Count, Back) :- count(Count), sub_string(Text, Count, _, 0, Back).

modeb(*, all_but_last(+text, #count, -text)).
all_but_last(Text, Count, Front) :- count(Count), sub_string(Text, 0, _, Count, Front).

% Characters of one kind.
modeb(*, only(+text, #kind, -text)).
only(Text, Kind, Kept) :-
    kind(Kind), string_chars(Text, Chars), include(is_kind(Kind), Chars, Own), string_chars(Kept, Own).

modeb(*, without(+text, #kind, -text)).
without(Text, Kind, Kept) :-
    kind(Kind), string_chars(Text, Chars), exclude(is_kind(Kind), Chars, Own), string_chars(Kept, Own).

is_kind(alpha, Char) :- !, char_type(Char, alnum), \+ char_type(Char, digit).
is_kind(Kind, Char) :- char_type(Char, Kind).

% Parts: the words, the numbers, or the fields between marks.
modeb(1, words(+text, -parts)).
words(Text, Words) :- stretches(Text, alnum, Words).

modeb(1, numbers(+text, -parts)).
numbers(Text, Numbers) :- stretches(Text, digit, Numbers).

modeb(*, fields(+text, #mark, -parts)).
fields(Text, Mark, Fields) :-
    ( var(Mark) -> has_mark(Text, Mark) ; mark(Mark) ),
    atomic_list_concat(Atoms, Mark, Text), maplist(atom_string, Atoms, Fields).

stretches(Text, Kind, Parts) :- runs(Text, Kind, Runs), findall(Part, member(true-Part, Runs), Parts).

% The text in turns of one kind of character and of all others, as true-Run and false-Run.
runs(Text, Kind, Runs) :- string_chars(Text, Chars), runs_of(Chars, Kind, Runs).

runs_of([], _, []).
runs_of([Char|Chars], Kind, [Own-Run|Runs]) :-
    ( is_kind(Kind, Char) -> Own = true ; Own = false ),
    leading(Chars, Kind, Own, More, Rest), string_chars(Run, [Char|More]), runs_of(Rest, Kind, Runs).

leading([Char|Chars], Kind, Own, [Char|More], Rest) :-
    ( is_kind(Kind, Char) -> Own == true ; Own == false ), !, leading(Chars, Kind, Own, More, Rest).
leading(Rest, _, _, [], Rest).

modeb(*, part(+parts, #count, -text)).
part(Parts, Count, Part) :- count(Count), nth1(Count, Parts, Part).

modeb(1, last_part(+parts, -text)).
last_part(Parts, Part) :- last(Parts, Part).

modeb(1, earlier_parts(+parts, -parts)).
earlier_parts(Parts, Earlier) :- once(append(Earlier, [_], Parts)).

modeb(*, each(+parts, #step, -parts)).
each(Parts, Step, Changed) :- part_step(Step), maplist(Step, Parts, Changed).

part_step(initial).
part_step(capitalised).
part_step(tidy_spaces).

modeb(1, backwards(+parts, -parts)).
backwards(Parts, Reversed) :- reverse(Parts, Reversed).

modeb(*, joined(+parts, #mark, -text)).
joined(Parts, Mark, Text) :- mark(Mark), atomic_list_concat(Parts, Mark, Atom), atom_string(Atom, Text).

modeb(1, run_together(+parts, -text)).
run_together(Parts, Text) :- atomic_list_concat(Parts, Atom), atom_string(Atom, Text).

% With these four, a recursive program can do anything else to each part.
modeb(1, no_parts(-parts)).
no_parts([]).

modeb(1, first_part(+parts, -text)).
first_part([Part|_], Part).

modeb(1, later_parts(+parts, -parts)).
later_parts([_|Parts], Parts).

modeb(1, add_part(+text, +parts, -parts)).
add_part(Part, Parts, [Part|Parts]).

% Tests, for a program with several cases.
modeb(1, is_empty(+text)).
is_empty("").

modeb(*, has_mark(+text, #mark)).
has_mark(Text, Mark) :- mark(Mark), once(sub_string(Text, _, _, _, Mark)).

modeb(*, starts_with(+text, #kind)).
starts_with(Text, Kind) :- kind(Kind), string_chars(Text, [Char|_]), is_kind(Kind, Char).

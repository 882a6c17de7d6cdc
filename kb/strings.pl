% A vocabulary for changing strings. gelog finds out what each predicate does by calling it, so you
% may add your own: write its clauses and a modeb line.
% In a mode, +type is an input, -type an output, and #type a constant for gelog to choose.

:- encoding(utf8).
:- op(200, fy, #).
:- discontiguous modeb/2.

% The target: a function from one string to another.
modeh(1, transform(+text, -text)).

% The constants to choose from.
mark(Mark) :-
    one_of(Mark, [" ", ", ", ",", ".", "-", "_", "/", ":", ";", "@", "=", "(", ")", " - ", ": ", "; ",
                  ". ", "[", "]", "<", ">", "#", "|", "\\", "&", "?", "+", "*", "'", "\"", "\n"]).
count(Count) :- between(1, 10, Count).
kind(Kind) :- one_of(Kind, [digit, alpha, alnum, upper, lower, space, punct]).

one_of(Choice, Choices) :- ( var(Choice) -> member(Choice, Choices) ; true ).

% Joining. With a #text, a fixed string from the examples can go on either side.
modeb(1, glue(+text, +text, -text)).
modeb(1, glue(#text, +text, -text)).
modeb(1, glue(+text, #text, -text)).
glue(Left, Right, Text) :- string(Left), string(Right), string_concat(Left, Right, Text).

modeb(1, no_text(-text)).
no_text("").

% Case and spaces.
modeb(1, upper_case(+text, -text)).
upper_case(Text, Upper) :- string_upper(Text, Upper).

modeb(1, lower_case(+text, -text)).
lower_case(Text, Lower) :- string_lower(Text, Lower).

modeb(1, capitalised(+text, -text)).
capitalised(Text, Result) :-
    initial(Text, First), string_concat(First, Rest, Text),
    string_upper(First, Upper), string_lower(Rest, Lower), string_concat(Upper, Lower, Result).

modeb(1, title_case(+text, -text)).
title_case(Text, Title) :-
    runs(Text, alnum, Runs), pairs_values(Runs, Parts), maplist(capitalised, Parts, Changed),
    run_together(Changed, Title).

modeb(1, camel_case(+text, -text)).
camel_case(Text, Camel) :-
    words(Text, [First|Later]), starts_with(First, alpha), lower_case(First, Lower),
    maplist(capitalised, Later, Humps), run_together([Lower|Humps], Camel).

modeb(1, without_accents(+text, -text)).
without_accents(Text, Plain) :-
    string_codes(Text, Codes), maplist(unaccented, Codes, Parts), run_together(Parts, Plain).

unaccented(Code, Plain) :-
    char_code(Char, Code),
    (   Code < 128 -> Plain = Char
    ;   between(0x300, 0x36f, Code) -> Plain = ""
    ;   downcase_atom(Char, Small), accented(Letters, Base), sub_atom(Letters, _, 1, _, Small)
    ->  ( Small == Char -> Plain = Base ; upcase_atom(Base, Plain) )
    ;   Plain = Char
    ).

accented(Letters, Base) :-
    member(Letters-Base,
           ['àáâãäåāăą'-a, 'çćč'-c, 'ďđð'-d, 'èéêëēėęě'-e, 'ğģ'-g, 'ìíîïīįı'-i, 'ķ'-k, 'ĺļľł'-l,
            'ñńņň'-n, 'òóôõöøōő'-o, 'ŕř'-r, 'śşšș'-s, 'ţťț'-t, 'ùúûüūůűų'-u, 'ýÿ'-y, 'źżž'-z,
            'æ'-ae, 'œ'-oe, 'ß'-ss, 'þ'-th]).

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

% Taking out a mark, or a word with its mark such as "www.", wherever it is.
modeb(*, removed(+text, #piece, -text)).
removed(Text, Piece, Left) :-
    ( var(Piece) -> piece_of(Text, Piece) ; true ),
    atomic_list_concat(Parts, Piece, Text), run_together(Parts, Left).

piece_of(Text, Mark) :- has_mark(Text, Mark).
piece_of(Text, Piece) :-
    runs(Text, alnum, Runs), nextto(Own-First, _-Second, Runs),
    ( Own == true -> mark(Second), is_word(First) ; mark(First), is_word(Second) ),
    string_concat(First, Second, Piece).

is_word(Text) :- only(Text, alpha, Text).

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

% Numbers. All but the padding change the first number in a text, and leave the rest as it is.
modeb(*, zero_padded(+text, #count, -text)).
zero_padded(Text, Count, Padded) :- count(Count), format(string(Padded), "~`0t~s~*|", [Text, Count]).

modeb(1, unpadded(+text, -text)).
unpadded(Text, Unpadded) :-
    (   first_number(Text, Front, Digits, Back)
    ->  number_string(Number, Digits), run_together([Front, Number, Back], Unpadded)
    ;   Unpadded = Text
    ).

modeb(*, thousands(+text, #separator, -text)).
thousands(Text, Separator, Grouped) :-
    one_of(Separator, [",", ".", " ", "'"]),
    (   first_number(Text, Front, Digits, Back)
    ->  string_length(Digits, Length), Short is (Length - 1) mod 3 + 1,
        sub_string(Digits, 0, Short, _, First), sub_string(Digits, Short, _, 0, Later),
        cut_up(Later, 3, Groups), atomic_list_concat([First|Groups], Separator, Joined),
        run_together([Front, Joined, Back], Grouped)
    ;   Grouped = Text
    ).

modeb(*, rounded(+text, #places, -text)).
rounded(Text, Places, Rounded) :-
    between(0, 4, Places),
    (   first_number(Text, Front, Whole, Rest)
    ->  ( first_number(Rest, ".", Decimals, Back) -> true ; Decimals = "", Back = Rest ),
        string_concat(Whole, Decimals, Digits), number_string(Number, Digits),
        string_length(Decimals, Given), Scaled is (2 * Number * 10^Places + 10^Given) // (2 * 10^Given),
        Width is Places + 1, format(string(Padded), "~`0t~d~*|", [Scaled, Width]),
        sub_string(Padded, 0, _, Places, Before), sub_string(Padded, _, Places, 0, After),
        ( Places =:= 0 -> Point = "" ; Point = "." ),
        run_together([Front, Before, Point, After, Back], Rounded)
    ;   Rounded = Text
    ).

modeb(1, ordinal(+text, -text)).
ordinal(Text, Ordinal) :-
    (   first_number(Text, Front, Digits, Back)
    ->  number_string(Number, Digits), Last is Number mod 10,
        ( Number // 10 mod 10 =\= 1, nth1(Last, [st, nd, rd], Ending) -> true ; Ending = th ),
        run_together([Front, Number, Ending, Back], Ordinal)
    ;   Ordinal = Text
    ).

first_number(Text, Front, Digits, Back) :-
    split_string(Text, "0123456789", "", [Front, _|_]), string_concat(Front, Rest, Text),
    string_chars(Rest, Chars), leading(Chars, digit, true, Own, Others),
    string_chars(Digits, Own), string_chars(Back, Others).

is_digits(Text) :- Text \== "", split_string(Text, "", "0123456789", [""]).

% Months, in English. The text is a month's number, or has its name or three letters or more of it.
modeb(1, month_name(+text, -text)).
month_name(Text, Name) :- month_in(Text, Number), month(Number, Name).

modeb(1, short_month_name(+text, -text)).
short_month_name(Text, Short) :- month_name(Text, Name), sub_string(Name, 0, 3, _, Short).

modeb(1, month_number(+text, -text)).
month_number(Text, Digits) :-
    \+ is_digits(Text), month_in(Text, Number), format(string(Digits), "~`0t~d~2|", [Number]).

month_in(Text, Number) :- is_digits(Text), !, number_string(Number, Text).
month_in(Text, Number) :-
    stretches(Text, alpha, Words), member(Word, Words), sub_string(Word, 2, 1, _, _),
    capitalised(Word, Start), month(Number, Name), string_concat(Start, _, Name), !.

month(Number, Name) :-
    nth1(Number, ["January", "February", "March", "April", "May", "June", "July", "August",
                  "September", "October", "November", "December"], Name).

% Parts: the words, the numbers, or the fields between marks.
modeb(1, words(+text, -parts)).
words(Text, Words) :- stretches(Text, alnum, Words).

modeb(1, numbers(+text, -parts)).
numbers(Text, Numbers) :- stretches(Text, digit, Numbers).

modeb(*, fields(+text, #mark, -parts)).
fields(Text, Mark, Fields) :-
    mark(Mark), atomic_list_concat(Atoms, Mark, Text), maplist(atom_string, Atoms, Fields).

modeb(*, chunks(+text, #count, -parts)).
chunks(Text, Count, Chunks) :- between(1, 5, Count), cut_up(Text, Count, Chunks).

% The words of "unitPrice" or "HTTPServer".
modeb(1, humps(+text, -parts)).
humps(Text, Humps) :- string_chars(Text, Chars), parted(Chars, Spaced), string_chars(Parted, Spaced), words(Parted, Humps).

parted([One, Two|Chars], [One, ' '|Spaced]) :-
    is_kind(upper, Two), ( is_kind(upper, One) -> Chars = [Next|_], is_kind(lower, Next) ; true ),
    !, parted([Two|Chars], Spaced).
parted([Char|Chars], [Char|Spaced]) :- parted(Chars, Spaced).
parted([], []).

cut_up("", _, []) :- !.
cut_up(Text, Count, [Chunk|Chunks]) :-
    (   sub_string(Text, 0, Count, _, Chunk)
    ->  sub_string(Text, Count, _, 0, Rest), cut_up(Rest, Count, Chunks)
    ;   Chunk = Text, Chunks = []
    ).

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
each(Parts, Step, Changed) :-
    one_of(Step, [initial, capitalised, tidy_spaces, unpadded]), maplist(Step, Parts, Changed).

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

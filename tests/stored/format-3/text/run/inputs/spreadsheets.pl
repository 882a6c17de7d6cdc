% What people do to text in spreadsheets. It adds to strings.pl, and a table's text is computed with both.

:- encoding(utf8).
:- op(200, fy, #).
:- multifile modeb/2, part_step/1.

% Case and accents.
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

% Taking out a mark, or a word with its mark such as "www.", wherever it is.
modeb(*, removed(+text, #piece, -text)).
removed(Text, Piece, Left) :-
    ( var(Piece) -> piece_of(Text, Piece) ; true ),
    atomic_list_concat(Parts, Piece, Text), run_together(Parts, Left).

piece_of(_, " ").
piece_of(Text, Mark) :- has_mark(Text, Mark).
piece_of(Text, Piece) :-
    runs(Text, alnum, Runs), nextto(Own-First, _-Second, Runs),
    ( Own == true -> Word = First, Mark = Second ; Word = Second, Mark = First ),
    only(Word, alpha, Word), mark(Known), Known == Mark, string_concat(First, Second, Piece).

% Padding.
modeb(*, zero_padded(+text, #count, -text)).
zero_padded(Text, Count, Padded) :- count(Count), format(string(Padded), "~`0t~s~*|", [Text, Count]).

modeb(1, two_digits(+text, -text)).
two_digits(Text, Padded) :- is_digits(Text), zero_padded(Text, 2, Padded).

% These four change the first number in a text, and leave the rest as it is.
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

% Digits in a layout such as "(###) ###-####". Digits in front, as of a country, may be left over,
% but not a part of one group among several. The layouts to choose from are those of the examples.
modeb(*, digits_as(+text, #layout, -text)).
digits_as(Text, Layout, Laid) :-
    ( var(Layout) -> layout_of(Text, Layout) ; true ),
    split_string(Layout, "#", "", [Front|Gaps]), length(Gaps, Count), Count > 1,
    numbers(Text, Groups), run_together(Groups, All), sub_string(All, _, Count, 0, Digits),
    once(( Groups = [_] ; append(_, Later, Groups), run_together(Later, Digits) )),
    string_chars(Digits, Chars), maplist(string_concat, Chars, Gaps, Pieces),
    run_together([Front|Pieces], Laid).

layout_of(Text, Layout) :-
    only(Text, alpha, ""), \+ has_mark(Text, "#"), split_string(Text, "0123456789", "", Gaps),
    joined(Gaps, "#", Whole), runs(Text, digit, Runs), append(Before, Later, Runs),
    once(( Before = [] ; Later = [true-_|_] )), findall(Group, member(true-Group, Later), [_, _|_]),
    pairs_values(Before, Skipped), run_together(Skipped, Front), string_length(Front, Start),
    sub_string(Whole, Start, _, 0, Layout).

% Months, in English. The text is a month's number, or has its name or three letters or more of it.
modeb(1, month_name(+text, -text)).
month_name(Text, Name) :- month_in(Text, Number), month(Number, Name).

modeb(1, short_month_name(+text, -text)).
short_month_name(Text, Short) :- month_name(Text, Name), sub_string(Name, 0, 3, _, Short).

modeb(1, month_number(+text, -text)).
month_number(Text, Digits) :-
    \+ is_digits(Text), month_in(Text, Number), number_string(Number, Plain), two_digits(Plain, Digits).

month_in(Text, Number) :- is_digits(Text), !, number_string(Number, Text), between(1, 12, Number).
month_in(Text, Number) :-
    stretches(Text, alpha, Words), member(Word, Words), sub_string(Word, 2, 1, _, _),
    capitalised(Word, Start), month(Number, Name), string_concat(Start, _, Name), !.

month(Number, Name) :-
    nth1(Number, ["January", "February", "March", "April", "May", "June", "July", "August",
                  "September", "October", "November", "December"], Name).

% Parts: the first letters of the words, or so many characters each.
modeb(1, initials(+text, -parts)).
initials(Text, Initials) :- words(Text, Words), maplist(initial, Words, Initials).

modeb(*, chunks(+text, #count, -parts)).
chunks(Text, Count, Chunks) :- between(1, 5, Count), cut_up(Text, Count, Chunks).

% More steps for each part, and those that take a count.
part_step(two_digits).
part_step(unpadded).

modeb(*, each(+parts, #step, #count, -parts)).
each(Parts, Step, Count, Changed) :-
    member(Step, [first_chars, last_chars, zero_padded]), between(2, 5, Count),
    maplist(counted_step(Step, Count), Parts, Changed).

counted_step(Step, Count, Part, Changed) :-
    ( call(Step, Part, Count, Own) -> Changed = Own ; Changed = Part ).

% The words of "unitPrice" or "HTTPServer".
modeb(1, humps(+text, -parts)).
humps(Text, Humps) :-
    string_chars(Text, Chars), parted(Chars, Spaced), string_chars(Parted, Spaced), words(Parted, Humps).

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

:- discontiguous modeb/2.

modeh(1, initial(+text, -text)).

modeb(1, last_word(+text, -text)).
last_word(Text, Word) :- split_string(Text, " ", "", Words), last(Words, Word).

modeb(1, first_letter(+text, -text)).
first_letter(Text, Letter) :- sub_string(Text, 0, 1, _, Letter).

modeb(1, upper(+text, -text)).
upper(Text, Upper) :- string_upper(Text, Upper).

% Rule 1: 6 positive
initial(Text1, Text2) :-
    last_word(Text1, Text3),
    upper(Text3, Text4),
    first_letter(Text4, Text2).

% Rule 1: 8 right, 0 wrong
late(Loan, Class) :- tag_loan(Tag, Loan), tag(Tag, risky), !, Class = yes.
late(_, no).

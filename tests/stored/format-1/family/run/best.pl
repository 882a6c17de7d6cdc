% Rule 1: 5 positive, 0 negative
grandmother(Grandmother, Child) :-
    sex(Grandmother, female),
    parent(Grandmother, Person),
    parent(Person, Child).

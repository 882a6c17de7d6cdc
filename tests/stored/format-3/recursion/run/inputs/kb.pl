% The least that it takes to walk and to build a list. Each task adds its own target.

:- discontiguous modeb/2.

modeb(1, first(+list, -item)).
first([Item|_], Item).

modeb(1, rest(+list, -list)).
rest([_|Items], Items).

modeb(1, empty(-list)).
empty([]).

modeb(1, push(+item, +list, -list)).
push(Item, Items, [Item|Items]).

modeh(1, reversed(+list, -list)).

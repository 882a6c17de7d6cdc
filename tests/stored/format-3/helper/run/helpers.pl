% Helpers that gelog learned. Give this file to --bk, or paste it into a kb.

modeb(*, has_non_plant_ingredient(+dish)).
has_non_plant_ingredient(Dish) :- ingredient(Dish, Food), \+ plant(Food).

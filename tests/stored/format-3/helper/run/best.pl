% Rule 1: 12 positive, 0 negative
vegan(Dish) :- \+ has_non_plant_ingredient(Dish).

has_non_plant_ingredient(Dish) :- ingredient(Dish, Food), \+ plant(Food).

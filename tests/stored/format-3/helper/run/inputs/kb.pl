% Dishes and what goes into them. No predicate says anything of a whole dish.

:- op(200, fy, #).
:- discontiguous modeb/2.

modeh(1, vegan(+dish)).

modeb(*, ingredient(+dish, -food)).
ingredient(Dish, Food) :- recipe(Dish, Foods), member(Food, Foods).

recipe(dal, [lentils, onion, chilli]).          recipe(hummus, [chickpeas, garlic, lemon]).
recipe(gazpacho, [tomato, onion, garlic]).      recipe(guacamole, [avocado, lemon, chilli]).
recipe(pilaf, [rice, onion]).                   recipe(tabbouleh, [wheat, tomato, lemon]).
recipe(falafel, [chickpeas, onion]).            recipe(bruschetta, [wheat, tomato, garlic]).
recipe(fries, [potato]).                        recipe(sorbet, [lemon, sugar]).
recipe(congee, [rice]).                         recipe(flatbread, [wheat]).
recipe(tortilla, [potato, onion, egg]).         recipe(risotto, [rice, onion, cheese]).
recipe(pizza, [wheat, tomato, cheese]).         recipe(ceviche, [fish, lemon, chilli]).
recipe(shakshuka, [tomato, egg, chilli]).       recipe(custard, [milk, egg, sugar]).
recipe(sushi, [rice, fish, avocado]).           recipe(cocido, [chickpeas, pork, garlic]).
recipe(aioli, [garlic, egg, lemon]).            recipe(mash, [potato, milk]).
recipe(potage, [lentils, pork]).                recipe(baklava, [wheat, honey]).

modeb(1, plant(+food)).
plant(avocado). plant(chickpeas). plant(chilli). plant(garlic). plant(lemon). plant(lentils).
plant(onion).   plant(potato).    plant(rice).   plant(sugar).  plant(tomato). plant(wheat).

modeb(1, sweet(+food)).
sweet(honey). sweet(sugar).

modeb(1, starchy(+food)).
starchy(chickpeas). starchy(lentils). starchy(potato). starchy(rice). starchy(wheat).

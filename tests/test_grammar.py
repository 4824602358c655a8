"""Each kind of phrase, with its reading. `outlines.py` gives the notation."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from outlines import outline, reading

from veriground.core.coco import COCO_CLASSES
from veriground.language import lexicon, spelling, words
from veriground.language.inflection import article, plural
from veriground.language.parser import parse

READINGS = """
three dogs -> dog*(3)
exactly three dogs -> dog*(3-3)
just two cats -> cat*(2-2)
only one dog -> dog(1-1)
at most two cats -> cat*(1-2)
up to four people -> person*(1-4)
fewer than three cars -> car*(1-2)
more than two dogs -> dog*(3)
no more than two dogs -> dog*(1-2)
at least twenty one sheep -> sheep*(21)
two or three dogs -> dog*(2-3)
a lone tree -> tree(1-1)
part of a visible dog -> dog
a single apple -> apple(1-1)
a couple of men -> man*(2)
a pair of shoes -> shoe*(2)
a pair of scissors -> scissors
a cat under two chairs -> cat(under chair*(2))
A 30 year old man -> man(adult)
a 5-year-old girl -> girl(child)
number 7 jersey -> jersey(number_7)
bus 42 -> bus(number_42)
a two door car -> car(two_door)
a slice of pizza -> pizza(slice_of)
three slices of pizza -> pizza*(3)
only two big pieces of red luggage -> luggage*(2-2 large red)
a bench big enough for two -> bench ?big enough for two
a cat within reach of the door -> cat(next to door)

a knocked over trash can -> trash can(knocked_over)
a man with rolled up sleeves -> man(wearing sleeve*(rolled_up))
a fenced in field -> field(fenced_in)
dressed in red -> person(wearing clothes(red))
chair on the left in front -> chair(left front)
a pop up tent -> tent(pop-up)
a pick up truck -> pickup truck
a cup on table -> cup(on table)
the man's right hand -> hand(right; of man)
the right hand chair -> chair(right)
his or her hands -> hand*
a middle aged man -> man(middle-aged)
a top hat -> top hat
a right turn sign -> sign(right_turn)
rear view mirror -> rearview mirror
monitor top right corner -> monitor(top right)
tank top left -> tank top(left)
guy far right blue hat -> man(right; wearing hat(blue))
a plate with no food left -> plate(!having food)
a bag left on the floor -> bag(on floor)
someone left the door open -> person(>leaving door(open))
a toilet with the lid up -> toilet(having lid(raised))
a man with his hood up -> man(wearing hood(raised))
a man holding a sign up -> man(holding sign)
a convertible with the top down -> convertible(having roof(lowered))
a car whose door is open -> car(having door(open))
a boy whose eyes are closed -> boy(with_eyes_closed)
a woman who has her hair in a bun -> woman(with_hair_in_a_bun)
a man with nothing in his hands -> man(!holding object)
its mouth open -> mouth(open)
a pizza cut into slices -> pizza(sliced)
a cake shaped like a train -> cake(shaped_like_a_train)
a table set for dinner -> table(set_for_dinner)
a cat curled up in a ball -> cat(curled_up)
half a pizza -> pizza(half_of)
three out of four chairs are empty -> chair*(3; !bearing person) ?out of four
not a single cloud -> !cloud
anything but a dog -> object(=!dog)
a car the same color as the bus -> car(the same colour as bus)
the closest car to the camera -> car(front)
the inside of a tunnel -> tunnel @from_the_inside
two nearby trees -> tree*(2 nearby)
three sheep graze -> sheep*(3 grazing)
a fish stick -> fish stick
a herd of sheep -> sheep*(2)
a flock -> bird*
three others -> person*(3)
white outfits -> clothes*(white)
a man who fell off his bike -> man(>falling off bike)
kids opening presents -> child*(>opening gift*)
a man presents an award -> man(presenting_an_award)
is a dog present -> dog
is the light green -> light(green)
kid w glasses -> child(wearing glasses)
a mini-trampoline -> mini trampoline
a hands-free headset -> headset(hands-free)
a waffle maker -> waffle maker
a baby carrier -> baby carrier
a baby elephant -> elephant(baby)
seaweed -> seaweed
where did I leave my keys -> key*
make sure nobody is in the pool -> !person(within pool)
photos with snow in them -> snow
dog photos -> dog
framed photos -> photo*(framed)
a dog has caught a frisbee -> dog(>catching frisbee)
a room that has painted walls -> room(having wall*(painted))
a surfer who has fallen off -> surfer(fallen_off)
a woman dressed all in white -> woman(wearing clothes(white))
a man in plaid -> man(wearing clothes(plaid))
a batter mid swing -> batter(in_a_swing)
out of focus people -> person*(blurry)
a hazy day -> object @on_a_hazy_day
a child in profile -> child(in_profile)
a bench in the shade -> bench(in_the_shade)
a white bi-plane -> biplane(white)
a player trying to catch -> player(trying_to_catch)
a man taking a swing at a ball -> man(>swinging at ball)
a horse being put into a trailer -> horse(around trailer) ?put
a dog on a leash -> dog(having leash)
a man in a red chair -> man(on chair(red))
a cat in a chair -> cat(within chair)
a man in a chair on the phone -> man(on chair; holding cell phone)
a batter during a game -> batter @during_a_game
a close up of a pizza -> pizza @up_close
a tree with no leaves on it -> tree(!having leaf*)
a cake with candles on top -> cake(having candle*)
the cake on top -> cake(top)
a box with the lid off -> box(!having lid)
a jar with the lid on -> jar(having lid)
an apple with a bite missing -> apple(bitten)
a man walking away from the camera -> man(walking_away_from_the_camera)
a man picking a ball up -> man(>picking up ball)
the least ripe banana -> banana(least:ripe)
the older of the two women -> woman(more:old)
the darker of the horses -> horse(more:dark)
the more crowded bus -> bus(more:crowded)
the cleanest plate -> plate(most:clean)
the cleaner plate -> plate(more:clean)
a cleaner under the sink -> cleaner(under sink)
which dog is the wettest -> dog(most:wet)
the darkest dog of the three -> dog(most:dark)
an older man -> man(old)
an older child -> child(more:old)
a group of four older men -> man*(4 old)
darker clouds -> cloud*(dark)
the second oldest girl -> girl ?second oldest
the darkest man -> man ~darkest
the richer of the two men -> man ~richer
the most religious woman -> woman ~most religious
a dog chasing after a ball -> dog(>chasing after ball)
a dog resting after playing catch -> dog(resting) ?after playing catch
a dog about to dive into a pool -> dog(diving; around pool)
a dog twice the size of the cat -> dog(bigger than cat)
the toilet nearest the door -> toilet(closest to door)
blue shirt facing away -> person(facing_away; wearing shirt(blue))
white shirt with glasses -> person(wearing shirt(white); wearing glasses)
black jacket holding phone -> person(wearing jacket(black); holding cell phone)
a boot standing by the door -> boot(next to door)
the shirt with a logo -> shirt(having logo)
a blue button up shirt -> shirt(button-up blue)
lace up boots -> boot*(lace-up)
is the table wood? -> table(wooden)
is the jacket leather or denim -> jacket(leather) | jacket(denim)
tire flat -> tire(flat)
a plane low over the water -> airplane(low; above water)
a cut apple -> apple(cut)
man shirtless -> man(shirtless)
a red-roofed house -> house(red-roofed)
a horse grazing on the left -> horse(grazing left)
a walking horse -> horse(walking)
men playing cards -> man*(playing_cards)
me and my dog -> person(and dog)
a pizza missing two slices -> pizza(with_a_slice_missing)
bread that has not been sliced -> bread(!sliced)
a pitcher on the table -> jug(on table)
a man and a woman, both smiling -> man(smiling; and woman(smiling))
a bus and a car are both red -> bus(red; and car(red))
no cars, only bikes -> !car*(and bike*)
i don't see a dog -> !dog
A woman holds an umbrella. It is red. -> woman(holding umbrella(red))
A laptop is open. Behind it is a mug. -> laptop(open; in front of mug)
men in a bus, some with hats -> man*(within bus; and person(wearing hat*))
a horse grazes while a second horse watches -> horse(grazing; and horse(watching))
a man flanked by two women -> man(between woman*(2))
whatever he is holding -> object(>held by man)
the dog isn't a poodle -> dog(=!poodle)
the cup isn't plastic -> cup(!plastic)
the man is wearing a tie and the lamp is red -> man(wearing tie; and lamp(red))
a man with a hat and a scarf is walking -> man(walking; wearing hat; wearing scarf)
the man is behind the woman and wearing a tie -> man(behind woman; wearing tie)
the cup is broken and full of tea -> cup(broken; having tea)
the cup is glass and empty -> cup(glass empty)
the car in the street has a flat tire -> car(within street; having flat tire)
does the man behind the woman have a beard -> man(behind woman; wearing beard)
does the man on the left fish -> man(fishing left)
does the man in the red hat point at a sign -> man(wearing hat(red); >pointing at sign)
is the car behind the bus covered in snow -> car(behind bus; having snow)
which cup is the woman holding -> cup(>held by woman)
which of the two dogs is black -> dog*(black)
who waves? -> person(waving)
two men feed a goat -> man*(2; >feeding goat)
the car is red in color -> car(red)
a man bent over -> man(bending_over)
a sign bent at an angle -> sign(bent at_an_angle)
bus stops -> bus stop*
the man behind the woman is wearing a tie -> man(behind woman; wearing tie)
a man in a crowd holds a sign -> man(within crowd; holding sign)
the cup on the table is made of paper -> cup(paper; on table)
is the man sitting with his eyes closed -> man(sitting with_eyes_closed)
is the man in dark blue -> man(wearing clothes(dark_blue blue))
is the woman watching the kids playing -> woman(>watching child*(playing))
the larger of the pizzas -> pizza(biggest)
safety glasses -> safety glasses
qr code -> qr code
salt and pepper shakers -> salt and pepper shaker*
theres a cat -> cat
whats on the table -> object(on table)
whos holding the banana -> person(holding banana)

trucks and trains -> truck*(and train*)
a burger and fries -> burger(and fries)
a cake with sprinkles and frosting -> cake(having sprinkle*; having frosting)
a room with no folded chairs -> room(!having chair*(folded))
a cup and orange -> cup(and orange)
man holding remote -> man(holding remote)
an orange sitting on a table -> orange(on table)
a man in red swings a bat -> man(wearing clothes(red); >swinging bat)
a man in purple playing guitar -> man(wearing clothes(purple); >playing guitar)
a man in blue hiking boots -> man(wearing boot*(hiking blue))
a man in a red shirt painting -> man(painting; wearing shirt(red))
man on right cutting cake -> man(right; >cutting cake)
a man and a woman hug -> man(hugging; and woman(hugging))
two dogs on the beach fight over a stick -> dog*(2; on beach; >fighting over stick)
a man smiles and points -> man(smiling pointing)
a man not drawing -> man(!drawing)
does the man fish -> man(fishing)
people sitting around eating pizza -> person*(sitting_around; >eating pizza)
a matte black car -> car(matte black)
a chrome and black motorcycle -> motorcycle(chrome black)
the metal one -> object(metal)
the chair is glossy -> chair(glossy)
is the chair modern -> chair(modern)
turned on tv -> tv(turned_on)
the door is wide open -> door(open)
a plane landing -> airplane(landing)
a black lab -> labrador(black)
a mustard yellow sweater -> sweater(yellow)
is the cherry red -> cherry(red)
a reddish brown cow -> cow(brown)
a salmon shirt -> shirt(salmon)
a salmon fillet -> salmon fillet
woman walk dog -> woman(>walking dog)
a yellow excavator -> excavator(yellow)
a woman in a red jumper -> woman(wearing sweater(red))
a pitcher of water -> jug(filled_with_water)
a man in a coat stands by a car -> man(standing; wearing coat; next to car)
a couple benches -> bench*(2)
a couple walks -> couple(walking)
a woman in her twenties -> woman(adult)
the horse on which the girl sits -> horse(bearing girl(sitting))
the chair nobody is sitting on -> chair(!bearing person(sitting))
rebar -> rebar
a tray with cups, forks, and drinks -> tray(having cup*; having fork*; having drink*)
a farmer's market -> farmer's market
a farmer's dog -> dog(of farmer)
a bird's eye view of a city -> city @from_above
the man to whom she is talking -> man(>talked to by woman)
an overcast sky -> sky(overcast)
photos without people -> !person*
without glasses -> person(!wearing glasses)
they are playing soccer -> person*(playing_soccer)
a man making a face -> man(making_a_face)
mens room sign -> room sign ?mens
a pizza missing a slice -> pizza(with_a_slice_missing)
blk dog lft -> dog(black left)

two dogs, one black -> dog*(2; and dog(black))
two cats, one on a bed and the other on a rug -> cat*(2; and cat(on bed); and cat(on rug))
a cat next to another -> cat(next to cat)
a man sitting alone on a bench -> man(sitting; on bench; !and person)
a dog by itself -> dog(1-1)
<p>a <b>green</b> cat<br/>on a bench</p> -> cat(green; on bench)
<a dog> -> dog
a dog fetches a stick out of the water -> dog(>fetching stick; around water)
the sun breaks through the trees -> sun(breaking; around tree*)
a person surfing on a wave alone -> person(surfing; on wave; !and person)
a young bearded man -> man(young bearded)
a young man wearing skis slides down the slope -> man(young sliding; wearing skis; around slope)
This black and white action shot shows a man -> man @in_black_and_white
a girl sticks out her tongue -> girl(with_tongue_out)
sunlight filters through the leaves -> sunlight(filtering; around leaf*)
paint peels off the wall -> paint(peeling; around wall)
traffic signs along the road -> traffic sign*(around road)
the kite is higher than the bird -> kite(higher than bird)
a man throwing his dog a red ball in the park -> man(>throwing ball(red); around dog; within park)
a man giving a woman flowers -> man(>giving flower*; around woman)
a man handing a woman a plate of food -> man(>handing plate(having food); around woman)
a man selling the dog toys -> man(>selling dog toy*)
two boys high fiving -> boy*(2 giving_a_high_five)
a dog three feet away -> dog ?three feet away
a cat that fills the frame -> cat(filling_the_frame)
crosses on a hill -> cross*(on hill)
The black and white photo shows a truck -> truck @in_black_and_white
the man in the photo shows a card -> man(>showing card)
a man walks while others watch -> man(walking; and person*(watching))
an elephant with her baby -> elephant(having elephant)
a woman with her baby -> woman(having baby)
people on a beach and a kite -> person*(on beach; and kite)
a cat next to a cup and a plate -> cat(next to cup; next to plate)
a woman carrying a baby on her back -> woman(with_baby_on_her_back; holding baby)

a family of four -> person*(4)
2-3 dogs -> dog*(2-3)
two dozen eggs -> egg*(24)
hundreds of birds -> bird*(4)
a school of fish -> fish*(2)
an ear of corn -> corn(ear_of)
the ear of a dog -> ear(of dog)
the front of the bus -> bus(front_of)
the top of the tree -> tree ?top
the middle one of three sheep -> sheep(middle)
the apple in the top row -> apple(top)
the last car -> car(right)
size 10 shoe -> shoe ?size 10

a skier doing a flip -> skier(doing_a_flip)
people having fun -> person*(having_fun)
a woman giving a dog a hug -> woman(>hugging dog)
a baseball game in progress -> baseball game
things you can drink from -> drinkware
missing roof tiles -> roof tile*(missing)
a road clear of snow -> road(!having snow)
just a cat and nothing else -> cat ?and nothing else
a men's room -> room ?men's
On the table sits a vase -> vase(on table)
was this taken at night -> object @at_night
dont show cats -> !cat*

third man from the left -> man(#3:left)
the man second from the right -> man(#2:right)
2nd from right -> object(#2:right)
the second tallest giraffe -> giraffe(#2:tallest)
the longest bus -> bus(longest)
the zebra closest to us -> zebra(front)
the chair closest to the door -> chair(closest to door)
the man furthest away from the bus -> man(furthest from bus)
the orange at 3 o'clock -> orange(right)
the cup at ten o clock -> cup(top left)
a clock at 3 o'clock -> clock(at_3_o_clock)
a bald man half out of the picture -> man(bald cut_off)
a glass cut off by the side of the photo -> glass(cut_off)
cut off jeans -> jeans(cutoff)
partial truck -> truck(partly_visible)
the zebra that you can barely see -> zebra(partly_visible)
an umbrella that is not fully visible -> umbrella(!in_full_view)
a logo in the corner of the image -> logo(in_a_corner)
a chair in the corner -> chair(in_the_corner)
the girl closest to the edge -> girl(at_the_edge)
a boat at the edge of the lake -> boat(at lake)
a bowl where you can see a spoon -> bowl(having spoon)
a donut that you cant see all of -> donut ?that you cant see all of
a street at 5 pm -> street ?at 5 pm
the zebra nearest the camera -> zebra(front)
the rest of the pizza -> pizza
the mans bike -> bike(of man)
a stripped shirt -> shirt(striped)
a sandwitch with brocolli -> sandwich(having broccoli)
a table made of a wooden top and metal legs -> table(having top(wooden); having leg*(metal))
a green glass made of glass -> glass(green =glass)
a man on the phone -> man(holding cell phone)
a woman in a red hat talking on her phone -> woman(talking_on_the_phone; wearing hat(red); \
holding cell phone)
a boy working on a laptop -> boy(working; at laptop)
a boy sitting on a laptop -> boy(sitting; on laptop)
a cat on a laptop -> cat(on laptop)
a sticker on a phone -> sticker(on cell phone)
the taller of the two men -> man(tallest)
a dog bigger than the cat -> dog(bigger than cat)
a cat darker than the dog -> cat(>darker than dog)

a man who is not a woman -> man(=!woman)
the dog is a black poodle -> dog(black =poodle)
an animal that is not a cat -> animal(=!cat)
a fruit other than a banana -> fruit(=!banana)
a fruit except a banana -> fruit(=!banana)

traffic cones -> traffic cone*
a great dane -> great dane
a pallet jack -> pallet jack
a hot air balloon -> hot air balloon
a soda can on a table -> soda can(on table)
a pothole -> pothole
a birthday party -> birthday party
a metal bench -> bench(metal)
a glass table -> table(glass)
a table made of wood -> table(wooden)
a bag made of leather material -> bag(leather)
a chair with a red back -> chair(red =chair)
a shirt featuring a striped pattern -> shirt(with_a_striped_pattern)
a woman with a child looking back -> woman(having child(looking_back))
a fan made of metal and plastic -> fan(metal plastic)
a handbag with leather handles -> handbag(having handle*(leather))
a snow covered hill -> hill(snow_covered)
a light blue shirt -> shirt(light_blue blue)
a kid in a purple top and blue shorts -> child(wearing top(purple); wearing shorts(blue))
the door is open -> door(open)
a dog lying down -> dog(lying_down)
a tv turned off -> tv(turned_off)
an upside down boat -> boat(upside_down)
a bird in the air -> bird(in_the_air)
a dog with its mouth open -> dog(with_mouth_open)
a woman looking at the camera -> woman(looking_at_the_camera)
a man playing soccer -> man(playing_soccer)
a zebra facing left -> zebra(facing_left)

The cat is inside the box. -> cat(within box)
The cat is at the left side of the dog. -> cat(left of dog)
The sheep is touching the person. -> sheep(against person)
The wheel is part of the car. -> wheel(of car)
The bed contains the person. -> bed(having person)
a dog outside a shop -> dog(outside shop)
a cat far from a dog -> cat(far from dog)
a cat between a dog and a chair -> cat(between dog(and chair))
a man facing away from the tv -> man(facing away from tv)
a man walking down a street -> man(walking; around street)
a vase sitting on a table -> vase(on table)
a table with a cat under it -> table(above cat)
a man at a table with a cake on it -> man(at table(having cake))
a dog chasing a ball -> dog(>chasing ball)
a dog jumps over a fence -> dog(>jumping over fence)
a ball held by a boy -> ball(>held by boy)
a car covered in snow -> car(having snow)
a car parked by a tree -> car(parked; next to tree)
a horse with a girl riding it -> horse(>ridden by girl)

a man not at a table -> man(!at table)
a dog not chasing a ball -> dog(!>chasing ball)
a man not sitting on a bench -> man(!on bench)
a dog not sitting or standing -> dog(!sitting !standing)
a man holding a cup instead of a bottle -> man(holding cup; !holding bottle)
a man sitting rather than standing -> man(sitting !standing)
a red car rather than a blue one -> car(red !blue)
a cat on the table instead of under it -> cat(on table; !under table)
a bike missing a wheel -> bike(!having wheel)
no one -> !person
nothing on the table -> !object(on table)
nobody is wearing a hat -> !person(wearing hat)
a bench with nobody on it -> bench(!bearing person)

a red, green or blue bus -> bus(red) | bus(green) | bus(blue)
a dog, a cat, or a bus -> dog | cat | bus
either a dog or a cat on a sofa -> dog(on couch) | cat(on couch)
the bus is red or blue -> bus(red) | bus(blue)
a cat on or under a table -> cat(on table) | cat(under table)
a man in red or a woman in blue -> man(wearing clothes(red)) | woman(wearing clothes(blue))
neither a dog nor a cat -> !dog(!and cat)
a bus that is neither red nor blue -> bus(!red !blue)

at night -> object @at_night
a street not at night -> street @!at_night
a dog outside -> dog @outside
a park on a sunny day -> park @on_a_sunny_day
a black and white photo of a dog -> dog @in_black_and_white
a man in black and white -> man(wearing clothes(black white))
a man in winter clothes -> man(wearing winter clothes)
a dog on a beach -> dog(on beach)

cat, laptop -> cat + laptop
cat . laptop . -> cat + laptop
person; hard hat; safety vest -> person + hard hat + safety vest
man, red shirt -> man(wearing shirt(red))

who is holding the banana? -> person(holding banana)
what is on the table? -> object(on table)
what is the man holding? -> object(>held by man)
which dog is black? -> dog(black)
is the dog a poodle? -> dog(=poodle)
is the light on? -> light(turned_on)
Is there a dog in the picture? -> dog
are there any cats -> cat*
where is the cat -> cat
can you see a red bus? -> bus(red)
The image shows a dog on a sofa. -> dog(on couch)
a photo of a cat -> cat
I think there's a dog -> dog
isn't that a dog? -> dog
is the man wearing a hat or not? -> man(wearing hat)
is the door open or closed? -> door(open) | door(closed)
why is the man running? -> man(running)
what is the man doing? -> man ?doing

the chair the woman is sitting on -> chair(bearing woman(sitting))
the red book she is reading -> book(red; >read by woman)
the banana that the man is holding -> banana(>held by man)
two men in ties are outside -> man*(2; wearing tie*) @outside
a dog being walked by a woman -> dog(>walked by woman)
a man holding on to a pole -> man(holding pole)
a table with plates of food on it -> table(having plate*(having food))
a bus with its doors open -> bus(having door*(open))
a cake that has been cut -> cake(cut)
a sad looking dog -> dog(sad)
a man is rock climbing -> man(rock_climbing)
a man dressed as a clown -> man(dressed_as_a_clown)
the dogs' bowls -> bowl*(of dog*)
a white head band -> headband(white)
girl cutting cake -> girl(>cutting cake)
a car made to look like a train -> car(=train)
person w/ helmet -> person(wearing helmet)
the top-left window -> window(top left)
the dog in the middle of the picture -> dog(middle)
zebra behind -> zebra(back)
a side view of a train -> train @from_the_side
>3 cars -> car*(4)
half a dozen donuts -> donut*(6)
cat | dog -> cat + dog
a no parking sign -> no parking sign
a dog off the leash -> dog(!having leash)
nobody's sitting -> !person(sitting)
the cups except the one on the left -> cup*(!left)
everyone except the man in red -> person(!wearing clothes(red)) ?man
more cats than dogs -> cat*(outnumbering dog*)
fewer cars than there are buses -> car*(outnumbered by bus*)
the same number of cups and plates -> cup*(as numerous as plate*)
more red apples than green ones -> apple*(red; outnumbering apple*(green))
more people sitting than standing -> person*(sitting; outnumbering person*(standing))
a table with more cups than plates -> table(having cup*(outnumbering plate*))
twice as many cows as people -> cow*(outnumbering person*) ?twice
far fewer cars than buses -> car*(outnumbered by bus*)
the number of dogs is greater than the number of cats -> dog*(outnumbering cat*)
the man is much taller than the woman -> man(taller than woman)
a dog a lot smaller than the boy -> dog(smaller than boy)
a bigger dog than the cat -> dog(bigger than cat)
the boy is happier than the girl -> boy(>happier than girl)
the boy is smarter than the girl -> boy(around girl) ~smarter than
the train is longer than it is tall -> train ?longer than it is tall
more than half of the seats are empty -> seat*(!bearing person) ?more than half of
one of the two men wears a hat -> man(wearing hat)
two of the three dogs are black -> dog*(2 black)
a much bigger dog -> dog(biggest)
a man a few feet behind the woman -> man(behind woman) ?a few feet
a dozen or so donuts -> donut*(9)
a man holding two cups, one in each hand -> man(holding cup*(2)) ?one in each hand
two people each holding an umbrella -> person*(2; holding umbrella)
a clock showing ten past two -> clock ?showing ten past two
a batter who has just hit the ball -> batter(>hitting ball)
a cake that has already been cut -> cake(cut)
a shirt inside out -> shirt(inside_out)
a bus that is red on top and white on the bottom -> bus(red white) ?on top ?on the bottom
is of the same size -> object ?of the same size
as many as five dogs -> dog*(5)
as many birds as you can count -> bird* ?as many ?as you can count
a baby elephant smaller than the adult -> elephant(baby; smaller than elephant)
no more dogs than cats -> dog*(and cat*) ?no more
more water than land -> water(and land) ?more
more people with hats than without -> person*(wearing hat*) ?more ?than without
the boy is not as tall as the girl -> boy(shorter than girl)
the dog is as fluffy as the cat -> dog(and cat) ?as fluffy as
a cat as white as snow -> cat(white) ?as snow
a dog that is more brown than white -> dog(brown) ?than white
the dog is closer than the cat -> dog(in front of cat)
the ball is closer to the dog than to the cat -> ball(and dog) ?closer to ?than to the cat
a woman whose hat matches her dress -> woman(wearing hat(the same colour as dress))
the dog and the cat are the same color -> dog(the same colour as cat)
two cars of different colors -> car*(2; a different colour from car)
a man lighter than the woman -> man(and woman) ~lighter than
a wall darker than the man -> wall(and man) ~darker than
the darker hand -> hand ~darker
a lamp lighter than the other -> lamp(>lighter than lamp)
a man the same color as the woman -> man(and woman) ~the same color as
two men of the same color -> man*(2; and person) ~of the same color
a dog as big as the cat -> dog(the same size as cat)

a dog on the left of the photo -> dog(left)
a surfer on the right side of the picture -> surfer(right)
a car at the right edge of the frame -> car(right)
a bird in the top left of the image -> bird(top left)
a lamp to the right of the picture -> lamp(right of picture)
a vase on the left of the picture frame -> vase(left of picture frame)
a man in dark clothing -> man(wearing clothes(dark))
two kids in winter clothing play -> child*(2 playing; wearing winter clothing)
a dog with it's mouth open -> dog(with_mouth_open)
a sign on it's post -> sign(on post)
it's a dog -> dog
two pug dogs running -> pug dog*(2 running)
a man walking along side a river -> man(walking; next to river)
a desk covered with papers -> desk(>covered with paper*)
a girl jumping on concrete -> girl(jumping; on concrete)
the chair is wood -> chair(wooden)
a dog jumping on to the couch -> dog(jumping; on couch)
a surfer who has not fallen -> surfer(!fallen)
the light has turned green -> light(green)
neither of them is smiling -> !person(smiling)
none of them are wearing hats -> !person(wearing hat*)
neither of the dogs is black -> !dog*(black)
both of them are sitting -> person*(2 sitting)
a bed of red flowers -> flower*(bed_of red)
a sea of people -> person*
the nearer of the boats -> boat(front)
a model of a ship -> replica(having ship)
a baby on all fours -> baby(on_all_fours)
a room empty of furniture -> room(!having furniture)
a poorly lit street -> street(dimly_lit)
a partly cloudy sky -> sky(partly_cloudy)
a tidy desk -> desk(tidy)
a china teapot -> teapot(china)
a table with a glass top -> table(glass =table)
a woman with a red top -> woman(wearing top(red))
a silver lap top -> laptop(silver)
a red shoe on a white background -> shoe(red) @against_a_white_background
a cat with a blurry background -> cat @against_a_blurry_background
a cup on a plain white background -> cup @against_a_plain_background @against_a_white_background
the background is blue -> object @against_a_blue_background
a red cup in the background -> cup(red back)
people posing for a picture -> person*(posing)
a woman having her picture taken -> woman(posing)
kids playing baseball -> child*(playing_baseball)
a man playing with a frisbee -> man(>playing with frisbee)
an up close photo of a remote -> remote @up_close
sheep in side a fence -> sheep(within fence)
a store front -> storefront
a woman in a striped top stands near a car -> woman(standing; wearing top(striped); next to car)
a plane flying low -> airplane(flying) ?low

man on left white hat -> man(left; wearing hat(white))
guy in front dark blue shirt -> man(front; wearing shirt(dark_blue blue))
boy on left panel -> boy(on panel(left))
extreme left guy -> man(left)
front most guy -> man(front)
cop on our right -> cop(right)
a ring on my left hand -> ring(on_my_left_hand)
cow on left edge -> cow(left)
chair on right side of table -> chair(right of table)
arm on top right of picture with fork -> arm(top right; having fork)
a man on the right side of the screen -> man(right) ?screen
a mouse to the left of the screen -> mouse(left of screen)
a woman in front of the picture -> woman(in front of picture)
second phone from left bottom row -> cell phone(#2:left bottom)
the donut in the top row -> donut(top)
the top row -> row(top)
the back row of seats -> seat*(row_of back)
the left side of the couch -> couch ?left
the right half of the sandwich -> sandwich(half_of right)
the rear end of a zebra -> zebra(back_of)
a white car behind red -> car(white; behind car(red))
an apple beside orange -> apple(next to orange)
left horse head -> horse head(left)
left hand -> hand(left)
a clock next to womans foot -> clock(next to foot(of woman))
a man with his back turned to the camera -> man(seen_from_behind)
a dog looking back towards the camera -> dog(looking_back_towards_the_camera)
a man with a hat on looking down -> man(looking_down; wearing hat)
a guy light blue shirt -> man(wearing shirt(light_blue blue))
click on the guy -> man
lamb closet to dog -> lamb(closest to dog)
a closet to the left -> closet(left)
a man standing left -> man(standing left)
a carrot that hasnt been peeled -> carrot(!peeled)
darkhaired woman -> woman(dark-haired)
a dog that isn ' t running -> dog(!running)

a desk with both a laptop and a lamp -> desk(having laptop; having lamp)
two glasses of wine -> glass*(2 filled_with_wine)
a plate and glasses -> plate(and glass*)
a man in glasses holding a plate -> man(wearing glasses; holding plate)
a flat screen tv -> tv(flat-screen)
a girl in front of a pizza -> girl(at pizza)
a woman sitting in front of a table -> woman(sitting; at table)
a woman standing in front of a table -> woman(standing; in front of table)
a cat in front of a laptop -> cat(in front of laptop)
a man putting a pizza in the oven -> man(>putting pizza; around oven)
a teddy bear sitting in a chair -> teddy bear(on chair)
a man in a crowd of people -> man(around person*(4))
a kitchen with cups on a shelf -> kitchen(having cup*(on shelf))
a tv in a room with books on a table -> tv(within room(having book*(on table)))
a room with cups on a shelf and art on a wall -> room(having cup*(on shelf); and art(on wall))
a bike without wheels sitting by a wall -> bike(!having wheel*; next to wall)
a cat in the house -> cat @indoors ?house
a man at home -> man ?at home
a man with a hat in his hand -> man(with_hat_in_his_hand; having hat)
a man with gloves on his hands -> man(with_glove_on_his_hands; wearing glove*)
last bus -> bus(right)
two little league players -> baseball player*(2)
a kitchen with a window above the sink -> kitchen(having window(above sink))
a street with cars in a city -> street(having car*; within city)
a table with a vase in the middle -> table(having vase(middle))
a plate with a fork on the left -> plate(having fork(left))
the plate with a fork on the left -> plate(left; having fork)
a bird in the top third -> bird(top)
the next to last seat -> seat(#2:right)
a dog off centre -> dog(!middle)
the cup is right there -> cup
a burger with fries on the side -> burger(having fries) ?on the side
a cow standing apart from the herd -> cow(standing; far from herd)
a sandwich that isn't cut -> sandwich(!cut)

a couple glasses of wine -> glass*(2 filled_with_wine)
twenty one cars or more -> car*(21)
three cars or fewer -> car*(1-3)
a hundred balloons -> balloon*(4) ?hundred
a third of the cake -> cake ?a third
as many cups as plates -> cup*(as numerous as plate*)
not many people -> person* ?not many
a street with almost no cars -> street(having car*) ?almost no
hardly a cloud in the sky -> cloud(within sky) ?hardly a
2 ppl on a bench -> person*(2; on bench)
3 dgos -> dog*(3)
a car with its hood open -> car(having hood(open))
a man with his jacket open -> man(wearing jacket(open))
a boy with his cap on backwards -> boy(wearing cap(backwards))
people standing in a circle -> person*(standing in_a_circle)
a dog the size of a horse -> dog ?the size of a horse
a cat twice as big as the dog -> cat(bigger than dog)
a batter who just hit the ball -> batter(>hitting ball)
a girl sticking her tongue out -> girl(with_tongue_out)
a man giving a thumbs up -> man(with_thumbs_up)
the cake hasn't been cut yet -> cake(!cut)
the traffic light shows green -> traffic light(green)
the woman has her back to the camera -> woman(seen_from_behind)
b&w cat -> cat(black white)
a ball just out of reach -> ball(out_of_reach)
a man halfway up the stairs -> man(around stairs) ?halfway
a dog or something -> dog ?or something
gluten free bread -> bread ?gluten free
a table set with plates -> table(set; having plate*)
a boat tied to a dock -> boat(tied; next to dock)
stuffed bears -> teddy bear*
a cartoon cat -> cat(cartoon)
pls find my wallet -> wallet
outline the cat -> cat
draw a box around the dog -> dog
blur the license plates -> license plate*
label all the chairs -> chair*
label on the bottle -> label(on bottle)
tag photos with a dog -> dog
thanks, now find the bus -> bus
help me find the remote -> remote
need a photo with two dogs -> dog*(2)
a picture with a gold frame -> picture(having frame(gold))

allen key -> allen key
chow mein -> chow mein
lane markings -> lane marking*
a woman siting on a bench -> woman(sitting; on bench)

a baby elephant walking beside its mother -> elephant(baby walking; next to elephant)
a lamb following its mother -> lamb(>following sheep)
an adult giraffe and a baby -> giraffe(adult; and giraffe)
a herd of elephants with a baby -> elephant*(2; having elephant)
a dog and a baby -> dog(and baby)
a mother bear with two cubs -> bear(adult; having cub*(2))
a cat with its paws tucked under -> cat(with_paws_tucked_under)
a dog with its head out of the car window -> dog(with_head_out_of_the_car_window)
a bus heading to the left -> bus(facing_left)
a horse walking to the right -> horse(walking facing_right)
a dog runs from right to left across a field -> dog(running facing_left; around field)
a boy on a swing looks to the right -> boy(facing_right; on swing)
a sink less empty than the tub -> sink(>less empty than tub)
a dog turned towards the cat -> dog(facing cat)
two zebras standing back to back -> zebra*(2 standing; facing away from zebra)
a tower tilted to the right -> tower(tilted) ?to the right
a bus coming from the left -> bus(coming) ?from the left
a left-facing bird -> bird(facing_left)
a giraffe with its head turned left -> giraffe(facing_left)
a man walking to the left of the tree -> man(walking; left of tree)
a man looking to his left -> man(looking_to_his_left)
is the dog facing left or right? -> dog ?facing left or right
a truck backing up -> truck(backing_up)
a train with graffiti on its side -> train(having graffiti)
a truck lying on its side -> truck(lying_on_its_side)
a woman with a child by her side -> woman(next to child)
a street sign bent sideways -> street sign(bent sideways)
a steam train giving off smoke -> steam train(>giving off smoke)
a boat out of the water -> boat(!within water)
a dog jumping out of the water -> dog(jumping; around water)
a donut with sprinkles all over it -> donut(having sprinkle*)
a bed with a cat lying at the foot of it -> bed(bearing cat(lying))
a pizza with a slice taken out -> pizza(with_a_slice_missing)

the dog on the left is bigger than the one on the right -> dog(left; bigger than dog(right))
the man is next to the woman on the right -> man(next to woman(right))
a man talking to the woman on the left -> man(>talking to woman(left))
the cup next to the plate on the left -> cup(left; next to plate)
the left giraffe is taller than the right -> giraffe(left; taller than giraffe(right))
the red car is bigger than the blue -> car(red; bigger than car(blue))
the dog is closer to the camera than the man -> dog(in front of man)
the cow is further away than the horse -> cow(behind horse)
palm leaves on the ground -> palm leaf*(on ground)
autumn leaves on the ground -> autumn leaf*(on ground)
the train leaves the station -> train(>leaving station)
traffic signs on a pole -> traffic sign*(on pole)
the door handles on the car -> door handle*(on car)
tire marks on the road -> tire mark*(on road)
water drops on the window -> water drop*(on window)
bread rolls in a basket -> bread roll*(within basket)
the ball rolls down the hill -> ball(rolling; around hill)
paint cans on the floor -> paint can*(on floor)
dog treats on the floor -> dog treat*(on floor)
plane flies over city -> airplane(flying; above city)
a man with a cigarette hanging from his mouth -> man(having cigarette(hanging_from_his_mouth))
a woman dressed head to toe in black -> woman(wearing clothes(black))
a man dressed for winter -> man ?dressed for winter
a woman wearing nothing on her feet -> woman(barefoot)
a man with his back turned to a woman -> man(facing away from woman)
a woman waving goodbye -> woman(waving)
a garden in full bloom -> garden(blooming)
the two dogs are the same breed -> dog*(2) ?the same breed
the pizza is bigger than the plate it's on -> pizza(bigger than plate) ?it's on

two bus stops next to a dog -> bus stop*(2; next to dog)
the tire swings are red -> tire swing*(red)
bird cages on a table -> bird cage*(on table)
a man on a boat that is sinking -> man(on boat(sinking))
a man next to a car that is parked -> man(next to car(parked))
a man on a skateboard that is jumping -> man(jumping; on skateboard)
a plaid or striped shirt -> shirt(plaid) | shirt(striped)
a square or round table -> table(square) | table(round)
no folded up chairs -> !chair*(folded_up)
a lying down dog -> dog(lying_down)
the chair looks metal -> chair(metal)
a hollow log -> log(hollow)
the room is dimly lit -> room(dimly_lit)
two whiteboards -> whiteboard*(2)

is the man eating a pizza? -> man(>eating pizza)
is the woman painting a fence? -> woman(>painting fence)
is the old painting a portrait? -> painting(old =portrait)
is a man skiing down a mountain? -> man(skiing; around mountain)
is the dog trying to catch a frisbee? -> dog(>trying to catch frisbee)
a man that rows a boat -> man(>rowing boat)
the dog is drinking water -> dog(>drinking water)
a bottle of drinking water -> bottle(having drinking water)
kids eating apples -> child*(>eating apple*)
a woman in reading glasses -> woman(wearing reading glasses)

a warmly dressed man -> man(warmly_dressed)
a boy doing a wheelie -> boy(doing_a_wheelie)
a man astride a horse -> man(on horse)
men playing ultimate frisbee -> man*(playing_frisbee)
a man is hang gliding -> man(hang_gliding)
a woman bungee jumping -> woman(bungee_jumping)
is the train crossing a bridge? -> train(>crossing bridge)

a dog nowhere near the couch -> dog(far from couch)
a dog anywhere but on the couch -> dog(!on couch)
the dog is off the couch -> dog(!on couch)
a dog jumping off the couch -> dog(>jumping off couch)
no people in sight -> !person*
no sign of people -> !person*
no person present -> !person
a girl with a present -> girl(having gift)
two dogs exactly -> dog*(2-2)
2 dogs only -> dog*(2-2)
a total of two dogs -> dog*(2-2)
two dogs in total -> dog*(2-2)
greater than 2 dogs -> dog*(3)
the 2nd dog counting from the left -> dog(#2:left)
the tallest among the giraffes -> giraffe(tallest)
tallest giraffe in the group -> giraffe(tallest)
the giraffe taller than all the rest -> giraffe(taller than giraffe*)
either a red or a blue bus -> bus(red) | bus(blue)
an orange or a red apple -> orange | apple(red)
a man who wears a cap in place of a helmet -> man(wearing cap; !wearing helmet)
the cat's under the table -> cat(under table)
the dog's sleeping -> dog(sleeping)
the man's running shoes -> running shoe*(of man)
the man's not smiling -> man(!smiling)
a table made with wood -> table(wooden)
whoever is holding the banana -> person(holding banana)
who has got the banana? -> person(having banana)
tell me who is holding the banana -> person(holding banana)

both a cat and a dog -> cat(and dog)
a dog and a cat far apart -> dog(far from cat)
a black dog and a white cat are next to each other -> dog(black; next to cat(white))
two dogs close together -> dog*(2; next to dog)
two dogs far from each other -> dog*(2; far from dog)
a cup with a laptop to its right -> cup(left of laptop)
a cup that is further left than the laptop -> cup(left of laptop)
a cup left to the laptop -> cup(left of laptop)
a dog a long way from the cat -> dog(far from cat)
a man partly behind a car -> man(behind car)
a dog after dark -> dog @at_night
a dog photographed late at night -> dog @at_night
a laptop, open -> laptop(open)
the setting is a kitchen -> kitchen

cat, dog, bird, etc -> cat + dog + bird
teddy bears next to each other -> teddy bear*(next to teddy bear)
a traffic light above another -> traffic light(above traffic light)

the dog right in the middle -> dog(middle)
the dog dead center -> dog(middle)
the rear horse -> horse(back)
the rear wheel -> wheel ?rear
the dog in the rear -> dog(back)
the rearmost dog -> dog(back)
the dog in the top left quadrant -> dog(top left)
the dog between the other two -> dog(middle)
by far the biggest dog -> dog(biggest)
the next biggest dog -> dog(#2:biggest)
a woman who's got an umbrella -> woman(having umbrella)
a not so empty plate -> plate(!empty)
a plate that is far from empty -> plate(!empty)
a white-bearded man -> man(white-bearded)
a man horseback riding -> man(horseback_riding)
three red and two green apples -> apple*(3 red; and apple*(2 green))
a red and a blue car -> car(red; and car(blue))
one red apple and one green -> apple(1 red; and apple(1 green))

anyone but a child -> person(=!child)
only women -> woman* ?only
cars only -> car* ?only
every single dog is black -> dog*(black)
most dogs are black -> dog*(black) ?most
most of the dogs are black -> dog*(black) ?most of the
only the dog is on the bed -> dog(on bed) ?only
the seat is missing from the bike -> bike(!having seat)
a bike with the seat removed -> bike(!having seat)
one man sitting and one standing -> man(1 sitting; and person(standing))
two cups of different sizes -> cup*(2; a different size from cup)
cars parked one behind the other -> car*(parked in_a_row)
people in a queue -> person*(in_a_queue)
a girl on a couch watching tv -> girl(on couch; >watching tv)
a woman sitting at a table topped with pizza -> woman(sitting; at table(having pizza))
a cake that is not topped with fruit -> cake(!having fruit)
a woman watches a man play guitar -> woman(>watching man(>playing guitar))
a man helping a boy ride a bike -> man(>helping boy(riding bike))
a man teaching a boy how to swim -> man(>teaching boy(swimming))
a dog watching a cat sleep -> dog(>watching cat(sleeping))
a chef making a fish stew -> chef(>making fish stew)
a boy watching a horse race -> boy(watching_a_horse_race)
a man waiting for a train to arrive -> man(>waiting for train) ?to arrive
a man holding a ball for a dog to catch -> man(holding ball; around dog) ?to catch
a man using a knife to cut a cake -> man(>using knife; >cutting cake)
a boy making a silly face -> boy(making_a_silly_face)
a man in a t-shirt stands in front of her -> man(standing; wearing t-shirt) ?in front of
people in train docking area -> person*(within train docking area)
a dog walking area -> dog walking area
a golfer on the green -> golfer(on putting green)
a surfer riding a wave toward the left -> surfer(riding wave) ?toward the left
a toy version of a truck -> toy truck
a plate with only broccoli -> plate(having broccoli) ?only
a girl with waist length hair -> girl(wearing hair(waist-length))
a street with few cars -> street(having car*) ?few
a cake that looks like a car -> cake(shaped_like_a_car)
something that looks like a car -> object(=car)
a batter getting ready to hit the ball -> batter(>hitting ball)
a man with a racket ready to serve -> man(about_to_serve; having racket)
food ready to eat -> food ?ready to eat
a girl with blond-hair eating a peach -> girl(blond; >eating peach)
a long-hair cat -> cat(long-haired)
a dog gets sprayed by a hose -> dog(>sprayed by hose)
a motocross racer does a trick -> motocross racer(doing_a_trick)
a girl does the backstroke -> girl(doing_the_backstroke)
two men breakdancing -> man*(2 breakdancing)
a red head girl -> girl(red-haired)
women all dressed in red -> woman*(wearing clothes(red))
a giraffe has come to a fence -> giraffe(coming; around fence)
a man in a red shirt watches a dog -> man(wearing shirt(red); >watching dog)
a couple kiss in a station -> couple(kissing; within station)
a bus stops to pick up passengers -> bus(>stopping to pick up passenger*)
a man rock climbs -> man(rock_climbing)
a man doing push-ups -> man(doing_push_ups)
a woman doing yoga -> woman(doing_yoga)
girls do martial arts -> girl*(doing_martial_arts)
a man talking on his mobile -> man(talking_on_the_phone; holding cell phone)
a man slam dunking a basketball -> man(>dunking basketball)
a man holding a walkie talkie -> man(holding walkie-talkie)
a flight attendant -> flight attendant
an overcast day -> object @on_an_overcast_day
overcast -> object @on_an_overcast_day
a man grooming a horse -> man(>grooming horse)
jets of water -> water(jets_of)
a girl with a great view -> girl(having view(great))
a woman looks at a child being held by a man -> woman(>looking at child(>held by man))
a surfer paddling to go catch a wave -> surfer(>paddling to catch wave)
a man running along side of a dog -> man(running; next to dog)
a close shot of a phone -> cell phone @up_close
a hiker makes his way down a hill -> hiker(going; around hill)
three people scuba dive -> person*(3 scuba_diving)
five pairs of scissors -> scissors*(5)
a light hanging from the ceiling -> light(hanging; around ceiling)
a light mounted on a wall -> light(mounted; on wall)
a man taking a picture of a dog -> man(>photographing dog)
spectators taking pictures of a blue rally car -> spectator*(>photographing rally car(blue))
a woman taking a photo of a man in a red hat -> woman(>photographing man(wearing hat(red)))
a man taking a picture of the sunset -> man(taking_a_picture_of_the_sunset)
a nurse in blue scrubs -> nurse(wearing scrubs(blue))
a man in a black t-shirt and khakis -> man(wearing t-shirt(black); wearing khaki pants)
a woman in a one piece -> woman(wearing one-piece swimsuit)
a woman in a one piece swimsuit -> woman(wearing swimsuit(one_piece))
someone in long sleeves -> person(wearing long-sleeved top)
a man in the park and two boxers -> man(within park; and boxer*(2))
a man in his skis -> man(on skis)
a ball boy -> ball boy
a skater in a wooden half pipe -> skater(within half pipe(wooden))
a tabby and white cat -> cat(tabby white)
a ginger kitten -> kitten(orange)
a photo of a dog taken at night -> dog @at_night
a group photo taken at night -> group @at_night
a family photo on the wall -> family photo(on wall)
an old, blurry photo of a car -> car @long_ago @out_of_focus
a low angle shot of a tower -> tower @from_below
a bridge seen from underneath -> bridge(from_below)
three boys in a building under construction -> boy*(3; within building(under_construction))
a field with trees on the horizon -> field(having tree*(on_the_horizon))
a balcony outside the window -> balcony(around window)
a dog far below the bridge -> dog(under bridge) ?far
a street in evening light -> street @in_the_evening
more cattle than sheep -> cattle(outnumbering sheep)
a woman handing out food -> woman(>handing out food)
a giraffe and its calf -> giraffe(and giraffe)
a pat of butter -> butter(pat_of)
spaghetti bolognese -> spaghetti bolognese
they're sitting -> person*(sitting)
I'm holding a cup -> person(holding cup)
I'd like to see a red car -> car(red)
somebody's legs -> leg*(of person)
the one in red -> person(wearing clothes(red))
the one in the blue shirt -> person(wearing shirt(blue))
the one in the middle is wearing green -> person(middle; wearing clothes(green))
the one in the box -> object(within box)
the one who is smiling -> person(smiling)
a tree behind him -> tree(behind person)
a dog lying at his feet -> dog(lying; next to person)
a man with a ball at his feet -> man(next to ball)
a man with both feet off the ground -> man(in_the_air)
a man waist deep in water -> man(within water) ?waist deep
a man with a shaved head -> man(with_a_shaved_head)
the horse she is riding is white -> horse(white; >ridden by woman)
the bench they are sitting on is red -> bench(red; bearing person*(sitting))
the top half of the door is white -> door(white) ?the top half of
a cup at the left end of the table -> cup(left of table)
a horse at the right end of the line -> horse(right)
a clump of trees -> tree*(clump_of)
an expanse of water -> water
a queue of people -> person*(queue_of)
a hot dog drizzled with mustard -> hot dog(having mustard)
a glass full of orange juice on a table -> glass(filled_with_orange_juice; on table)
a man holding a cup of coffee and a donut -> man(holding cup(filled_with_coffee); holding donut)
a cup of coffee beans -> cup(having coffee bean*)
a glass with no water -> glass(!having water)
a puddle of water -> puddle
a pony seen head on -> pony(from_the_front)
a house seen from outside -> house @outside
the photo is blurry -> object @out_of_focus
the background is out of focus -> object @against_a_blurry_background
the weather is sunny -> object @on_a_sunny_day
a car's wheel is missing -> car(!having wheel)
the lid is missing -> !lid
one man is standing while the rest sit -> man(1 standing; and person*(sitting))
a dog herding the flock -> dog(>herding flock)
two people clinking glasses -> person*(2; >clinking glass*)
a man engrossed in a book -> man(>looking at book)
a man vaping -> man(vaping)
a cake shaped like a hot dog -> cake(shaped_like_a_hot_dog)
a Dunkin Donuts cup -> cup(dunkin_donuts)
a Michael Jackson album -> album ?Michael Jackson
A Great Dane stands on a bench -> great dane(standing; on bench)
a man riding a green kawasaki -> man(riding kawasaki(green))
the front door -> front door
a dog on its back legs -> dog(on_its_back_legs)
suitcases stacked four high -> suitcase*(stacked) ?four high
anything that can fly -> object(that_can_fly)
whichever dog is sleeping -> dog(sleeping)
two women looking at their phones -> woman*(2 looking_at_a_phone; having cell phone*)
a woman not looking at her phone -> woman(!>looking at cell phone)
an empty bench -> bench(!bearing person)
a chair that is not empty -> chair(bearing person)
a bench with a cat on it -> bench(bearing cat)
a horse with nobody on it -> horse(!bearing person)
a shirt with a cat on it -> shirt(having cat)
a cat with its paws on a stool -> cat(wearing paw*; at stool)
a hatless man -> man(!wearing hat)
a red-shirted man -> man(wearing shirt(red))
a riderless horse -> horse(!having rider)
a bench painted green -> bench(green)
a man with his face painted blue -> man(wearing face(painted blue))
a car with peeling paint -> car(peeling =car)
a dog being led by a woman -> dog(>guided by woman)
a man waiting for a bus -> man(waiting_for_a_bus)
a dog in front of the camera -> dog
a boy watching the camera -> boy(watching_the_camera)
a batter at a game -> batter @at_a_game
a girl in evening wear -> girl(wearing evening clothes)
a bowl filled with salad -> bowl(having salad)
a man not painting -> man(!painting)
a person NOT tennis racket -> person(!having tennis racket)
dog -cat -person -> dog(!having cat; !having person)
a dog with the collar absent -> dog(!wearing collar)
a man and not a dog in sight -> man(!and dog)
dogs: 3 -> dog*(3)
the number of dogs is three -> dog*(3-3)
three separate cars -> car*(3)
a boy busy running -> boy(running)
a dog in a sitting position -> dog(sitting)
the left one of the cars -> car(left)
of the cars, the one on the left -> car(left)
the car on the viewer's left -> car(left)
the car left of centre -> car(left)
a glimpse of a dog -> dog
a dog of any kind -> dog
a picture in which a man is walking -> man(walking)
what looks like a dog -> dog
the dogs are three -> dog* ?three
a plate with both rice and beans -> plate(having rice; having bean*)
a dog and a cat, neither of them asleep -> dog(!asleep; and cat(!asleep))
two men, only one of whom has a beard -> man*(2; and person(wearing beard)) ?only
three people, none wearing a hat -> person*(3; !wearing hat)
two cars of which one is red -> car*(2; and car(red))
a cat that is black except for its paws -> cat(black) ?except for its paws
a bus that is half red and half white -> bus(red white) ?half ?half
the woman the man is talking to -> woman(>talked to by man)
a cake about to be cut -> cake ?about to be cut
caption: a dog on a couch -> dog(on couch)
a catcher at the mound waiting for a baseball -> catcher(waiting_for_a_baseball; at mound)
the front wheel of a bike -> wheel(having bike) ?front
man in blue button up shirt -> man(wearing shirt(button-up blue))
a lone figure on a hill -> person(1-1; on hill)
a figure skater -> figure skater
a scarf round a post -> scarf(around post)
the near player is bald -> player(bald front)
a toddler being fed -> baby(being_fed)
a pizza with a few bites gone -> pizza(bitten)
a hill covered in snow -> hill(having snow)
a truck covered with a net -> truck(>covered with net)
an unleashed dog -> dog(!having leash)
a dog with nothing in its mouth -> dog(!with_something_in_its_mouth)
#dog #beach -> dog + beach
1. a dog -> dog
2-seater grey fabric sofa -> couch(2-seater fabric grey)
<image> a dog on a couch -> dog(on couch)
<ref>the red car</ref> -> car(red)
A man rides a horse. Photo by John Smith -> man(riding horse) ?Photo by John Smith
A view from below of a man bungee jumping -> man(bungee_jumping) @from_below
Cute dog lying on sofa, selective focus -> dog(cute lying; on couch) ?selective focus
Day 3: hiking in the mountains -> object(hiking; within mountain*)
Fig. 2. A giraffe feeding. -> giraffe(feeding)
Full length of boy holding skateboard -> boy(holding skateboard) ?Full length of
Image may contain: 1 person, sitting, indoor -> person(1 sitting indoor)
ManRidingHorse -> man(riding horse)
Midsection of woman holding a cake -> woman(holding cake) ?Midsection of
NoHelmet -> !helmet
PersonWithoutHelmet -> person(!wearing helmet)
Photo: a man on a horse (Reuters) -> man(on horse) ?Reuters
Portrait of smiling senior man outdoors -> man(smiling old) @outdoors
Stainless steel kettle 1.7L -> kettle(stainless_steel) ?1.7L
True or false: the bus is red -> bus(red)
Young woman using laptop at home, copy space -> woman(young; >using laptop) ?at home ?copy space
a 1.5 litre bottle -> bottle ?1.5 litre
a 2.5 ton truck -> truck ?2.5 ton
a 500ml bottle -> bottle ?500ml
a bird of some sort -> bird
a birthday present -> birthday gift
a boys swings on a swing -> boy*(swinging; on swing)
a cat whos asleep -> cat(asleep)
a child on the monkey bars at a playground -> child(on monkey bars; at playground)
a dog 1.5 metres from a cat -> dog(and cat) ?1.5 metres from
a dog, realistic, best quality -> dog ?realistic ?best quality
a dogs head -> head(of dog)
a girl is play with dog -> girl(>playing with dog)
a man whos wearing a hat -> man(wearing hat)
a person comes into the frame -> person
a photo of a cat, 4k, highly detailed -> cat ?4k ?highly detailed
a sign that says 2.99 -> sign(with_"2.99"_on_it)
a tree that has lost its leaves -> tree(!having leaf*)
a wrapped present -> gift(wrapped)
absence of people -> !person*
alert me when a person enters -> person(entering)
any photo showing a boat -> boat
any pictures where someone is eating -> person(eating)
car (automobile) -> car
cat ontop of the fridge -> cat(on refrigerator)
class 0: person -> person
clips of a dog jumping -> dog(jumping)
close-up on a face -> face @up_close
cup on top the table -> cup(on table)
cut to a man talking -> man(talking)
do I have any photos of a giraffe -> giraffe
do we have pictures of the beach -> beach
dog (brown) -> dog(brown)
dog (left) -> dog(left)
dog detected -> dog
dog in front the house -> dog(in front of house)
dog-on-couch -> dog(on couch)
every time someone opens the door -> person(>opening door)
flag images with a knife -> knife
glass (drink container) -> glass ?drink container
hard hat missing -> !hard hat
hard hat on -> person(wearing hard hat)
have a cat on the sofa -> cat(on couch)
helmet absent -> !helmet
helmet missing -> !helmet
helmet on -> person(wearing helmet)
helmet-on -> person(wearing helmet)
hes on a bike -> man(on bike)
im on a horse -> person(on horse)
images that show a person cooking -> person(cooking)
its raining -> object @in_the_rain
jack-in-the-box -> jack in the box
keep out sign on a gate -> keep out sign(on gate)
lights on -> light*(turned_on)
look at the giraffe eating -> giraffe(eating)
man (blue shirt) -> man(wearing shirt(blue))
man near of the car -> man(next to car)
man without wear a helmet -> man(!wearing helmet)
man-riding-horse -> man(riding horse)
mask off -> person(!wearing mask)
missing helmet -> person(!wearing helmet)
mouse_(computer_equipment) -> mouse ?computer_equipment
no helmet detected -> !helmet
orange (fruit) -> orange
person present? -> person
photos of us skiing -> person*(skiing)
pictures in which a man rides a horse -> man(riding horse)
red apple isolated on a white background -> apple(red) @against_a_white_background
red apple isolated on white -> apple(red) @against_a_white_background
remove the person in the background -> person(back)
segment: dog -> dog
shes holding a cup -> woman(holding cup)
something like a box -> box
tank top (clothing) -> tank top ?clothing
that photo where the dog is wearing a hat -> dog(wearing hat)
the boys shirt is red -> shirt(red; of boy)
the camera pans to a dog -> dog
the cats tail -> tail(of cat)
the crowd cheers -> crowd(cheering)
the door opens -> door(open)
the girls hair is blond -> hair(blond; of girl)
the horses mane -> mane(of horse)
the light goes off -> light(turned_off)
the light turns green -> light(green)
the man stops walking -> man(!walking)
the mans hat -> hat(of man)
the moment when the ball is kicked -> ball(kicked)
the one holding a cup -> person(holding cup)
the one where the kids are playing football -> child*(playing_football)
the part where the dog jumps -> dog(jumping)
the photo that has a cat in it -> cat
the picture with the red bus -> bus(red)
the plane lands -> airplane(landing)
the remains of a cake -> cake ?the remains of
there has a dog on the grass -> dog(on grass)
theyre eating pizza -> person*(>eating pizza)
weve got a dog -> dog
what a cute puppy! -> puppy(cute)
what's left of a pizza -> pizza ?what's left of
when does the dog jump? -> dog(jumping)
when the car stops -> car(stopping)
whenever a person appears -> person
what does the woman have in her hand? -> object(>held by woman)
what does he have in his hands? -> object(>held by man)
what is in the dog's mouth? -> object(>held by dog)
what is in his hand -> object(>held by man)
something in a man's hand -> object(>held by man)
the thing in her hand -> object(>held by woman)
the object the boy is throwing -> object(>thrown by boy)
what does he hold -> object(>held by man)
what does the boy throw? -> object(>thrown by boy)
what did the dog catch? -> object(>caught by dog)
what does the young man sit on? -> object(bearing man(young sitting))
what are they looking at -> object(>looked at by person*)
who is she talking to? -> person(>talked to by woman)
what does the dog look like? -> dog ?look like
what does the man do? -> man ?do
what is the man wearing? -> clothes(>worn by man)
a dog wearing something -> dog(wearing clothes)
something worn by a woman -> clothes(>worn by woman)
who is the girl standing with? -> person(>had by girl(standing))
what is he doing -> man ?doing
what is the man holding in his hand? -> object(>held by man)
playing guitar -> object(>playing guitar)
eating pizza -> object(>eating pizza)
flying kite -> kite(flying)
whose hat is this? -> person(wearing hat)
who owns the dog -> person(having dog)
something to sit on -> seat
where can I sit? -> seat
a place to sit -> seat
what can I eat? -> food
something to cut with -> blade
a means of transport -> vehicle
the main subject -> object
a hi-vis vest -> safety vest
a person in hi-vis -> person(wearing safety vest)
worker without hi-vis -> worker(!wearing safety vest)
black and white -> object @in_black_and_white
monochrome -> object @in_black_and_white
in colour -> object @in_colour
a sports team is lined up outside -> sports team(lined_up) @outside
a boy drinks out of a sports bottle -> boy(>drinking out of sports bottle)
of the two dogs, the one on the left -> dog(left)
two zebras, the left one -> zebra(left)
out of these cars, the red one -> car(red)
the most prominent horse -> horse(biggest)
the cow on the R -> cow(right)
animals other than cats and dogs -> animal*(=!cat =!dog)
fruit except apples and oranges -> fruit(=!apple =!orange)
vehicles that are not cars and trucks -> vehicle*(=!car =!truck)
does the cat look angry? -> cat(angry)
does the dog look happy? -> dog(happy)
backpack on man's back -> backpack(on man)
a saddle on the horse's back -> saddle(on horse)
a bird on a cow's back -> bird(on cow)
the man's back -> man(seen_from_behind)
are most of the people sitting? -> person*(sitting) ?most of the
is the light on or off? -> light(turned_on) | light(turned_off)
is the tv on or off? -> tv(turned_on) | tv(turned_off)
isn't the bus red? -> bus(red)
aren't the dogs running? -> dog*(running)
doesn't the man have a hat? -> man(wearing hat)
the bus is red, right? -> bus(red)
the bus is red, isn't it? -> bus(red)
the dogs are black, aren't they? -> dog*(black)
am I holding a can? -> person(holding can)
has it snowed? -> snow
pick up the red cup -> cup(red)
put the apple in the bowl -> apple ?in the bowl
move the box to the shelf -> box ?to the shelf
go to the chair next to the window -> chair(next to window)
bring me the bottle from the table -> bottle(around table)
hand me the knife -> knife
open the top drawer -> drawer(top)
open the door -> door
grab the blue mug on the left -> mug(blue left)
turn off the lamp -> lamp
move the box that is under the desk -> box(under desk)
close the laptop -> laptop
three men stand on a sports field -> man*(3 standing; on sports field)
a hat being worn -> hat(>worn by person)
the shirt the man has on -> shirt(>worn by man)
a man not far from a dog -> man(next to dog)
a bench in the vicinity of a tree -> bench(next to tree)
a man against a backdrop of mountains -> man(in front of mountain*)
a girl surrounded by flowers -> girl(around flower*)
a pizza with everything but olives -> pizza(!having olive*)
a man who has taken off his hat -> man(!wearing hat)
a clear blue sky -> sky(cloudless blue)
a man having a smoke -> man(smoking)
a bench with nothing on it -> bench(!bearing object)

the horse the woman rides -> horse(>ridden by woman)
the cup that she holds -> cup(>held by woman)
the bikes the men ride -> bike*(>ridden by man*)
the ball the boy kicked -> ball(>kicked by boy)
the flag the man in red holds -> flag(>held by man(wearing clothes(red)))
the umbrella she stands under -> umbrella(above woman(standing))
the trailer the truck pulls -> trailer(>pulled by truck)
the dog that the man is washing -> dog(>washed by man)
the bag the woman isn't holding -> bag(!>held by woman)
the horse no one rides -> horse(!>ridden by person)
the man whom the woman is hugging -> man(>hugged by woman)
the baby a woman is holding -> baby(>held by woman)
the bag he has on his back -> bag(>had by man(with_bag_on_his_back))
the one she is holding -> object(>held by woman)
is the hat she wears red? -> hat(red; >worn by woman)
the cup she holds is on the table -> cup(on table; >held by woman)
the horse she rides is eating -> horse(eating; >ridden by woman)
the horse she rides has a saddle -> horse(having saddle; >ridden by woman)
a dog near the bench that a man is on -> dog(next to bench(bearing man))
the man next to the horse that the woman is riding -> man(next to horse(>ridden by woman))
the fence behind which a dog stands -> fence(in front of dog(standing))
the bed where the dog lies -> bed(bearing dog(lying))
the table where the cake is -> table(having cake)
baseball player swings -> baseball player(swinging)
baseball players bat while a crowd is watching -> baseball player*(batting; and crowd(watching))
flag the man holds -> flag(>held by man)
box the cat is in -> box(having cat)
flag the man that is riding -> man(riding)
the dog is spotted -> dog(spotted)
the girl's top is red -> top(red; of girl)
next to the car stands a woman -> woman(next to car)
a man that hasn't got a hat -> man(!wearing hat)
not only a dog but also a cat -> dog(and cat)
whether a dog is on the couch -> dog(on couch)
here comes a bus -> bus
the dog by the man's side -> dog(next to man)
a hat too big for the boy -> hat ?too big for the boy

a man wears a hat and so does the woman -> man(wearing hat; and woman(wearing hat))
the man is smiling but the woman isn't -> man(smiling; and woman(!smiling))
the man has no hat but the woman does -> man(!wearing hat; and woman(wearing hat))
the cup is on the table but the plate is not -> cup(on table; and plate(!on table))
the dog is on the bed and the cat is too -> dog(on bed; and cat(on bed))
a man in a hat and a woman without one -> man(wearing hat; and woman(!wearing hat))
a man in a hat and a woman in a blue one -> man(wearing hat; and woman(wearing hat(blue)))
a man with a hat and one without -> man(wearing hat; and person(!wearing hat))
a big and a small dog -> dog(large; and dog(small))
three dogs, two of which are black -> dog*(3; and dog*(2 black))
three dogs, two black -> dog*(3; and dog*(2 black))
four dogs, two sitting and two lying -> dog*(4; and dog*(2 sitting); and dog*(2 lying))
two men, one in red, and two dogs -> man*(2; and person(wearing clothes(red)); and dog*(2))
four people, two in red -> person*(4; and person*(2; wearing clothes(red)))
the men each hold a cup -> man*(holding cup)
a man putting his hat on -> man(>putting on hat)
a man taking his hat off -> man(>taking off hat)

a man and a woman are smiling -> man(smiling; and woman(smiling))
a man and a woman aren't smiling -> man(!smiling; and woman(!smiling))
are the dog and the cat on the bed? -> dog(and cat(on bed); on bed)
a dog is walking and people are sitting -> dog(walking; and person*(sitting))
is the cup red and the plate blue? -> cup(red; and plate(blue))
a man with or without a hat -> man ?with or without a hat
a dog of any colour but black -> dog(!black)
any dog but the black one -> dog(!black)
a man unable to stand -> man ?unable to stand

the one that he sits on -> object(bearing man(sitting))
a car whose headlights are on -> car(having headlight*(turned_on))
a woman whose baby is eating -> woman(having baby(eating))
the bag the woman does not hold -> bag(!>held by woman)
the horse the woman doesn't ride -> horse(!>ridden by woman)
the chair that the man does not sit on -> chair(!bearing man)
a man who does not smile -> man(!smiling)
a woman is given a cup -> woman(having cup) ?is given
a dog is thrown a ball -> dog(having ball) ?is thrown
a girl being given flowers -> girl(having flower*) ?being given
a man is shown holding flowers -> man(holding flower*)
a table of wood -> table(wooden)
a bag of cement -> bag(having cement)
a baby elephant smaller than the rest -> elephant(baby; smaller than elephant*)
a baby giraffe and another behind it -> giraffe(baby; in front of giraffe)
a sheep apart from the others -> sheep(far from sheep*)
a sheep apart from the rest of the flock -> sheep(far from sheep*)
a dog away from the rest -> dog(far from dog*)
a girl in the middle of two boys -> girl(between boy*(2))
a man in the middle of three women -> man(around woman*(3))
show me pictures without people -> !person*
find all photos that do not contain a dog -> !dog
please exclude people -> !person*
the picture without a frame -> picture(!having frame)
beach pictures with no people -> beach(!having person*)
photos from the beach -> beach
photos at night -> object @at_night
blurry pictures of a dog -> dog @out_of_focus
photos that are black and white -> object @in_black_and_white
indoor photos with no people -> !person* @indoors
night photos without cars -> !car* @at_night
photos not containing people -> !person*
dog photos from last summer -> dog ?from last summer
old photos on a wall -> photo*(old; on wall)
old photos with gold frames -> photo*(old; having frame*(gold))
pictures at the top -> picture*(top)
only photos with dogs -> dog*
just the photos without people -> !person*
photos of a dog or photos of a cat -> dog | cat
dog photos, no people -> dog(!and person*)
close-ups of flowers -> flower* @up_close
drone footage of a beach -> beach @from_above
the first time a car appears -> car
the last frame with a person -> person
portraits of women -> woman*
portraits of women on a wall -> portrait*(of woman*; on wall)

a man and a woman sitting on a bench -> man(sitting; and woman(sitting; on bench); on bench)
a man and a dog on a couch -> man(and dog(on couch); on couch)
a man and a dog on a beach -> man(and dog(on beach))
a boy and a girl wearing hats -> boy(and girl(wearing hat*); wearing hat*)
a boy and a girl wearing a hat -> boy(and girl(wearing hat))
a woman and two men wearing hats -> woman(and man*(2; wearing hat*))
a cup and a plate on a table -> cup(and plate(on table); on table)
a bed and a lamp on a table -> bed(and lamp(on table))
the dog and the cat on the bed -> dog(and cat(on bed))
a man, a woman and a child are smiling -> man(smiling; and woman(smiling); and child(smiling))
a man in a suit and a girl dancing -> man(dancing; wearing suit; and girl(dancing))
a dog and a man throwing a frisbee -> dog(and man(>throwing frisbee))
a car and a man walking -> car(and man(walking))
a man and a woman walks -> man(and woman(walking))

a man in blue climbs up a cliff -> man(climbing; wearing clothes(blue); around cliff)
a boy runs while a girl in red watches -> boy(running; and girl(watching; wearing clothes(red)))
two men in white play guitars -> man*(2; wearing clothes(white); >playing guitar*)
two boys in blue swim caps -> boy*(2; wearing swim cap*(blue))
girls wear hats and dance on a stage -> girl*(dancing; wearing hat*; on stage)
men wear shirts and ties -> man*(wearing shirt*; wearing tie*)
a man sits and watches -> man(sitting watching)
two dogs face each other -> dog*(2 facing_each_other)
a boy waves as he skates -> boy(waving skating)
two hikers smile while crossing a bridge -> hiker*(2 smiling; >crossing bridge)
a dog jumping to catch something -> dog(>jumping to catch object)
a man parasails -> man(parasailing)
two woman stand near a door -> woman*(2 standing; next to door)
a boy on a rock climbing wall -> boy(on wall(rock climbing))
a dog plays as it snows -> dog(playing) @in_the_snow

the man next to the horse she rides -> man(next to horse(>ridden by woman))
a cat on, not under, a table -> cat(on table; !under table)
dogs but not cats -> dog*(!and cat*)
dog AND NOT cat -> dog(!and cat)
dog && !cat -> dog(!and cat)
animals but not dogs -> animal*(=!dog)
people but not children -> person*(=!child)
people but not cars -> person*(!and car*)
a dog but not a black dog -> dog(!black)
a man but not a hat -> man(!wearing hat)
there's a fork but there isn't a knife -> fork(!and knife)
I see a dog but I don't see a cat -> dog(!and cat)
a man is cooking he has a beard -> man(cooking; wearing beard)
two dogs one is black one is white -> dog*(2; and dog(black); and dog(white))
two men one sitting one standing -> man*(2; and person(sitting); and person(standing))
the cat is on the bed the dog is on the floor -> cat(on bed; and dog(on floor))
cat on bed dog on floor -> cat(on bed; and dog(on floor))
man left woman right -> man(left; and woman(right))
girl, blonde, smiling -> girl(blond smiling)
type: car, colour: red -> car(red)
object=dog color=black -> dog(black)
which is bigger, the dog or the cat? -> dog(bigger than cat) | cat(bigger than dog)
who is holding the cup, the man or the woman? -> man(holding cup) | woman(holding cup)
the only one not smiling -> person(!smiling)

a woman taking a bite of a sandwich -> woman(>eating sandwich)
a man takes a sip of his coffee -> man(>drinking coffee)
neither the dog nor the cat is black -> dog(!black; and cat(!black))
neither the man nor the girl has a hat -> man(and girl(!wearing hat); !wearing hat)
a man pours water from a pitcher -> man(>pouring water; around jug)

it is not raining -> object @!in_the_rain
it's not sunny -> object @!on_a_sunny_day
it isn't night -> object @!at_night
more than two dogs but fewer than five -> dog*(3-4)
at least two but no more than four dogs -> dog*(2-4)
a man running to escape a bull -> man(running; and bull) ?to escape
a goalkeeper diving to save the ball -> goalkeeper(diving; and ball) ?to save
a bag that isn't mine -> bag ?that isn't mine
not the dog, the cat -> cat(=!dog)
not the dog but the cat -> cat(=!dog)
not the one on the left -> object(!left)
an empty table except for a vase -> table(having vase) ?empty
a room that is empty except for a bed -> room(having bed) ?empty
all the fruit but the bananas -> fruit(=!banana)
a plate cleared of food -> plate(!having food)
a cat out of the box -> cat(!within box)
a cat jumping out of the box -> cat(jumping; around box)
a clock that reads ten past two -> clock ?that reads ten past two
a clock showing 3 o'clock -> clock ?showing 3 o'clock
a zero emissions bus -> bus(zero_emissions)
a non-stick pan -> pan(non_stick)
a never ending road -> road(never_ending)

many tourist boats -> tourist boat*(4)

What color are the man's shoes? -> shoe*(of man)
what is the colour of the bus on the left -> bus(left)
what's the color of the car? -> car
what colour shirt is the man wearing? -> shirt(>worn by man)
what colour hat does the girl have -> hat(>worn by girl)
which colour is the umbrella she is holding -> umbrella(>held by woman)
tell me what color the dog is -> dog
what colour is the man wearing -> clothes(>worn by man)
what colour is her skin -> object ~skin

a car with a cat on top of it -> car(bearing cat)
a shirt with a cat on it -> shirt(having cat)

a person getting ready to take a bite of a hot dog -> person(>eating hot dog)
a man is running a dog is barking -> man(running; and dog(barking))
"""


@pytest.mark.parametrize("row", [row for row in READINGS.splitlines() if row])
def test_each_kind_of_phrase_is_read_as_meant(row):
    phrase, expected = row.split(" -> ")
    assert reading(parse(phrase)) == expected


def test_terms_span_their_words():
    assert parse("at most two dogs").head.count.term.text == "at most two"
    assert parse("who is holding the banana?").head.noun.text == "who"
    ordinal = parse("third man from the left").head.ordinal
    assert (ordinal.term.text, ordinal.origin.text) == ("third", "left")
    link = parse("a girl looking up at a kite").head.links[0]
    assert (link.relation.text, link.verb.text) == ("", "looking up at")


@pytest.mark.parametrize(
    "typed", sorted(set(words.RELATIONS) - {"in", "with", "has", "have", "had", "having"})
)
def test_every_preposition_is_a_term(typed):
    query = parse(f"a cat {typed} a box")
    (link,) = query.head.links
    assert link.relation.says_something and link.relation.text == typed
    assert not query.unchecked


@pytest.mark.parametrize(
    ("phrase", "typed", "meant"),
    [
        ("labtop", "labtop", "laptop"),
        ("a balck cat", "balck", "black"),
        ("a womn", "womn", "woman"),
        ("a dgo", "dgo", "dog"),
        ("a girafe", "girafe", "giraffe"),
        ("a man wiht a dog", "wiht", "with"),
        ("a man wih a dog", "wih", "with"),
        ("a wodden table", "wodden", "wooden"),
        ("a man in a jackt", "jackt", "jacket"),
        ("a cup on a tabe", "tabe", "table"),
        ("a restaraunt", "restaraunt", "restaurant"),
        ("a cat in the livingroom", "livingroom", "living room"),
        ("2 girrafes", "girrafes", "giraffes"),
    ],
)
def test_a_misspelling_is_read_as_the_near_word(phrase, typed, meant):
    query = parse(phrase)
    assert {phrase[slice(*span)]: word for span, word in query.corrections.items()} == {
        typed: meant
    }
    assert outline(query.head) == outline(parse(phrase.replace(typed, meant)).head)


@pytest.mark.parametrize(
    "phrase",
    ["a wug", "zorblat", "an okapi", "nike shoes", "a backsplash", "a rec room", "an airfryer"],
)
def test_odd_words_are_not_misspellings(phrase):
    assert not parse(phrase).corrections


def test_most_slips_in_the_names_of_common_things_are_undone():
    chance, undone = random.Random(0), []
    for name in (name for name in COCO_CLASSES * 4 if len(name) > 4 and name.isalpha()):
        at = chance.randrange(1, len(name) - 1)
        before, letter, following, after = name[:at], name[at], name[at + 1], name[at + 2 :]
        middle = chance.choice([following, following + letter, letter * 2 + following])
        if not spelling.is_word(typed := before + middle + after):
            undone.append(spelling.nearest(typed) == name)
    assert len(undone) > 100 and sum(undone) > 0.95 * len(undone)


def test_a_taught_word_is_not_a_misspelling():
    assert parse("two labtops", {"labtop": "thing"}).head.noun.word == "labtop"
    assert reading(parse("a balck man", {"balck": "attribute"})) == "man(balck)"


@pytest.mark.parametrize(
    "phrase",
    [
        *(
            "un perro negro",
            "ein roter Bus",
            "chien",
            "ovejas junto a una valla",
            "一只狗",
            "собака",
        ),
        *("mesa de madera", "chat sur le lit", "tasse de café", "autobús amarillo", "dois gatos"),
    ],
)
def test_another_language_is_kept_whole(phrase):
    query = parse(phrase)
    assert query.foreign and query.terms() == [query.head.noun]
    assert query.head.noun.text == phrase


@pytest.mark.parametrize(
    "phrase",
    [
        *("a café", "jalapeño", "a zorblat", "die cast car", "tuk tuk", "jalapeño pizza"),
        *("en suite bathroom", "op art poster", "uno cards", "foie gras", "crème brûlée"),
    ],
)
def test_an_odd_word_is_not_another_language(phrase):
    assert not parse(phrase).foreign


CONTENT = (
    "man woman dog bench shirt hair cone traffic red blue wooden metal open tall chasing sitting "
    "looking covered under behind between touching third tallest indoors poodle zorblat Asian"
).split()
GLUE = (
    "a|the|and|or|,|not|no|without|with|in|on|at|of|'s|is|who|that|it|instead of|except|nobody"
    "|exactly two|at most|left|up|by|than|neither|nor|made of|missing|her|to|one|?|holding"
).split("|")
salad = st.lists(st.sampled_from(CONTENT + GLUE), min_size=1, max_size=10).map(" ".join)


@settings(max_examples=500, derandomize=True, deadline=None)
@given(salad.filter(lambda phrase: any(map(str.isalnum, phrase))))
def test_any_order_of_words_gives_a_well_formed_query(phrase):
    query = parse(phrase)
    terms = [*query.terms(), *query.unchecked]
    assert all(phrase[slice(*term.span)] == term.text for term in terms)
    assert set(query.withheld) <= set(query.unchecked)
    for thing in query.head.things():
        assert all(link.relation.word in words.LINKS for link in thing.links)
        assert all((link.relation.word == "doing") == bool(link.verb) for link in thing.links)
        assert thing.count is None or 1 <= thing.count.least <= (thing.count.most or 999)
    covered, start = {at for term in terms for at in range(*term.span)}, 0
    for word in phrase.split():
        repeated = phrase.split().count(word) > 1  # "a red dog, not a blue dog" needs one "dog".
        assert word not in CONTENT or repeated or start in covered, word
        start += len(word) + 1


PIECES = [row.split(" -> ")[0].split() for row in READINGS.splitlines() if row]


def test_pieces_of_real_phrases_in_any_order_give_terms_that_span_their_words():
    chance = random.Random(0)
    for _ in range(1500):
        cuts = [(piece, chance.randrange(len(piece))) for piece in chance.sample(PIECES, 3)]
        phrase = " ".join(word for piece, at in cuts for word in piece[at : at + 4])
        query = parse(phrase)
        assert all(phrase[slice(*t.span)] == t.text for t in (*query.terms(), *query.unchecked))


# Each of these can also be a verb or an adjective.
THINGS = "train sink bat brush can cover drink drill file light monitor net remote sign stand swing"
VERBS = "box cook cut draw fish hit paint point pose skate swing throw wave"


@pytest.mark.parametrize(
    "frame",
    ["cups and {}s", "a table with cups and {}s", "a cup or a {}", "man holding {}", "no {}s"],
)
def test_a_thing_stays_a_thing_wherever_it_stands(frame):
    for noun in THINGS.split():
        phrase = frame.replace("{}s", plural(noun)).format(noun)
        assert noun in [thing.noun.word for thing in parse(phrase).head.things()], phrase


@pytest.mark.parametrize(
    "frame",
    ["a man and a woman {}", "does the man {}", "a man in red {ing}", "a man in a hat {ing}"],
)
def test_an_action_stays_an_action_wherever_it_stands(frame):
    for verb in VERBS.split():
        doing = lexicon.present_participle(verb)
        phrase = frame.format(verb, ing=doing)
        assert doing in [t.word for each in parse(phrase).head.things() for t in each.attributes]


@pytest.mark.parametrize(
    "action", ["holding", "feeding", "leading", "drinking", "carrying", "looking at", "cutting"]
)
def test_a_passive_turns_back_into_its_action(action):
    assert lexicon.active(lexicon.passive(action)) == action


@pytest.mark.parametrize(
    "piece", ["a red or blue box with ", "a dog 's ", "a cat or ", "a cup of "]
)
def test_the_longest_phrase_stays_small(piece):
    query = parse((piece * 200)[:990] + " dog")
    assert 0 < len(query.terms()) < 5000


@pytest.mark.parametrize(
    "written",
    ["an umbrella", "a unicycle", "a urinal", "a utensil", "an hourglass", "an onion", "grass"],
)
def test_an_article_follows_the_sound_of_its_noun(written):
    assert article(written.split()[-1]) == written


@pytest.mark.parametrize(
    "subject",
    [
        *("the man in red", "the man on the right", "the man behind the woman"),
        *("the man without a hat", "the man sitting down", "the man next to the red one"),
    ],
)
def test_a_question_is_read_as_its_statement(subject):
    for said in ("bald", "a boy", "not smiling", "wearing a tie", "wet or dirty", "made of wax"):
        assert reading(parse(f"is {subject} {said}?")) == reading(parse(f"{subject} is {said}"))

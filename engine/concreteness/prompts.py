"""The texts that images are compared with: kinds of things, and of things unseen.

The concrete ones must leave out no common kind, or its pictures fall to the abstract ones. No
abstract one may describe a medium: every icon, whatever it shows, is like "symbol".
"""

_CONCRETE = """
animal, bird, fish, insect, plant, fruit, vegetable, food, drink, vehicle, building, furniture,
clothing, musical instrument, sports equipment, body part, landscape, pet, farm animal,
wild animal, reptile, sea creature, tree, dessert, baked goods, meat, seafood, kitchen utensil,
tableware, appliance, machine, electronics, weapon, boat, aircraft, road vehicle, monument,
place of worship, bridge, road, room, jewellery, bag, money, timepiece, hardware, toiletries,
medical equipment, optical instrument, game, decoration, weather, celestial body, mountain,
body of water, child, rodent, garden, textile, office supplies, amusement ride, house, book,
flower, lamp, hat, footwear, telephone, household object, tool, map, sky
"""
_ABSTRACT = """
emotion, feeling, mood, abstract concept, belief, attitude, opinion, quality, relationship,
behaviour, reaction, facial expression, gesture, sign, diagram, word, direction, quantity, rule,
thought, happiness, sadness, anger, fear, surprise, doubt, confusion, disgust, shame, pride,
hope, approval, refusal, agreement, apology, question, answer, warning, permission, success,
failure, luck, truth, freedom, justice, faith, meaning, logic, theory, possibility, importance,
difference, change, beginning, ending, mathematics, grammar, punctuation, arrow,
geometric shape, astrology, personality, humour, politeness, effort, choice, problem,
information, policy, sarcasm, boredom, excitement
"""

CONCRETE, ABSTRACT = (tuple(map(str.strip, each.split(","))) for each in (_CONCRETE, _ABSTRACT))
# engine/embed/preset_prompts.npz holds the presets' vectors for these.
# The two lists must stay equally long: `PromptRater` splits stored vectors down the middle.
PROMPTS: tuple[str, ...] = (*CONCRETE, *ABSTRACT)

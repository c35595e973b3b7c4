"""What models can name: the ground, anything else and COCO's 80 classes, or DAMON's 70."""

SUPPORTING = "supporting"
OTHER = "other"
_COCO = """
person bicycle car motorcycle airplane bus train truck boat traffic_light fire_hydrant stop_sign
parking_meter bench bird cat dog horse sheep cow elephant bear zebra giraffe backpack umbrella
handbag tie suitcase frisbee skis snowboard sports_ball kite baseball_bat baseball_glove
skateboard surfboard tennis_racket bottle wine_glass cup fork knife spoon bowl banana apple
sandwich orange broccoli carrot hot_dog pizza donut cake chair couch potted_plant bed dining_table
toilet tv laptop mouse remote keyboard cell_phone microwave oven toaster sink refrigerator book
clock vase scissors teddy_bear hair_drier toothbrush
"""
OBJECTS = (SUPPORTING, OTHER, *_COCO.split())
_NOT_IN_DAMON = "other person bird cat dog horse sheep cow elephant bear zebra giraffe"
DAMON_OBJECTS = tuple(sorted(set(OBJECTS) - set(_NOT_IN_DAMON.split())))

"""The 80 COCO classes, in the order of their ids."""

COCO_CLASSES = tuple(
    name.replace("_", " ")
    for name in (
        "person bicycle car motorcycle airplane bus train truck boat traffic_light fire_hydrant "
        "stop_sign parking_meter bench bird cat dog horse sheep cow elephant bear zebra giraffe "
        "backpack umbrella handbag tie suitcase frisbee skis snowboard sports_ball kite "
        "baseball_bat baseball_glove skateboard surfboard tennis_racket bottle wine_glass cup fork "
        "knife spoon bowl banana apple sandwich orange broccoli carrot hot_dog pizza donut cake "
        "chair couch potted_plant bed dining_table toilet tv laptop mouse remote keyboard "
        "cell_phone microwave oven toaster sink refrigerator book clock vase scissors teddy_bear "
        "hair_drier toothbrush"
    ).split()
)
ALIVE = [0, *range(COCO_CLASSES.index("bird"), COCO_CLASSES.index("giraffe") + 1)]
"""The columns of the person and the animals."""


def columns(names: str) -> list[int]:
    """The indices of a class, or of several that "|" parts."""
    return [COCO_CLASSES.index(name) for name in names.split("|")]

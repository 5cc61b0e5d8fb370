"""Baselines that work on one camera's silhouettes."""

from gaitbench import Listing, hookimpl


@hookimpl
def gaitbench_methods() -> list[Listing]:
    return [
        Listing("gei", f"{__name__}.gei:Gei", "Gait energy image, nearest neighbour"),
        Listing(
            "gei-lda", f"{__name__}.gei_lda:GeiLda", "Energy images, discriminants by body part"
        ),
        Listing(
            "usf-baseline", f"{__name__}.usf:UsfBaseline", "Sliding correlation of silhouettes"
        ),
        Listing("stature", f"{__name__}.stature:Stature", "A control: height and width, no gait"),
    ]

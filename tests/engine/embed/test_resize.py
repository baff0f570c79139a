import numpy as np
import pytest
from PIL import Image

from engine.embed.images.resize import resized


def noise(random, width, height):
    return Image.fromarray(random.integers(0, 256, (height, width, 3), np.uint8))


@pytest.mark.parametrize("filtering", [Image.Resampling.BICUBIC, Image.Resampling.BILINEAR])
def test_any_part_at_any_size_is_pillows(filtering):
    random = np.random.default_rng(0)
    for _ in range(150):
        old_width, old_height, width, height = (int(2**each) for each in random.uniform(0, 8, 4))
        image = noise(random, old_width, old_height)
        left, right = sorted(random.choice(width + 1, 2, replace=False).tolist())
        top, bottom = sorted(random.choice(height + 1, 2, replace=False).tolist())
        whole = image.resize((width, old_height), filtering).resize((width, height), filtering)
        across, down = (width, left, right - left), (height, top, bottom - top)
        part = resized(image, across, down, filtering == Image.Resampling.BICUBIC)
        expected = np.asarray(whole)[top:bottom, left:right]
        np.testing.assert_allclose(part.astype(int), expected, atol=2)


@pytest.mark.parametrize(("setting", "value"), [("block_size", 4096), ("alignment", 64)])
def test_pillows_layout_of_memory_makes_no_difference(setting, value):
    def framed():
        return resized(noise(np.random.default_rng(0), 101, 75), (40, 5, 30), (30, 0, 30), True)

    expected, usual = framed(), getattr(Image.core, f"get_{setting}")()
    getattr(Image.core, f"set_{setting}")(value)
    try:
        np.testing.assert_array_equal(framed(), expected)
    finally:
        getattr(Image.core, f"set_{setting}")(usual)

import io

import pytest
from PIL import Image

from engine.embed.images.printing import print_copy


@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP", "GIF", "AVIF", "BMP", "TIFF"])
@pytest.mark.parametrize("side", [32, 200])
def test_every_format_is_printed_and_never_enlarged(form, side):
    original = io.BytesIO()
    Image.new("RGB", (64, 64), "red").save(original, form)
    printed = Image.open(io.BytesIO(print_copy(original.getvalue(), side)))
    assert (printed.format, printed.width) == ("JPEG", min(side, 64))
    assert printed.getpixel((9, 9)) == pytest.approx((255, 0, 0), abs=6)

"""A frame as OpenGait's pretreatment stores it, step by step from its description."""

import cv2
import numpy as np


def pretreated(image, side=64):
    filled = [number for number, row in enumerate(image) if row.any()]
    body = image[filled[0] : filled[-1] + 1]
    aspect = body.shape[1] / body.shape[0]
    scaled = cv2.resize(body, (int(side * aspect), side), interpolation=cv2.INTER_CUBIC)
    middle = next(x for x in range(scaled.shape[1]) if scaled[:, : x + 1].sum() > scaled.sum() / 2)
    frame = np.zeros((side, side), np.uint8)
    for column, x in enumerate(range(middle - side // 2, middle + side // 2)):
        if 0 <= x < scaled.shape[1]:
            frame[:, column] = scaled[:, x]
    return frame

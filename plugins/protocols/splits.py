"""Follows the data's own division of people into training and test."""

import pyarrow as pa

from gaitbench import distinct, select


def tested_and_training(walks: pa.Table) -> tuple[pa.Table, pa.Table | None]:
    """With no `split` by person, everyone is tested, and methods train on the gallery."""
    if "split" not in walks.column_names:
        return walks, None
    tested, training = select(walks, split=["test", "probe"]), select(walks, split="train")
    is_by_person = set(distinct(training, "subject")).isdisjoint(distinct(tested, "subject"))
    if not (len(tested) and is_by_person):
        return walks, None
    return tested, training if len(training) else None

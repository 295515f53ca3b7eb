"""Passages to mentions, on Ray or in this process.

A passage goes from `tagging`, through `ray_driver`'s pipe, to `ray_pool` and a `worker`.
On one machine `growing` comes between, and does without Ray while there is little to do.
`connecting`, `cluster` and `janitor` start Ray, watch its nodes and clear up after it.
Page images for OCR take the same way, from `scanning` to `ray_scanning`.
"""

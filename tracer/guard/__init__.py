"""Keeping a run from changing real files, from reaching the network, and from outliving us.

`supervisor`, `namespaces`, `landlock` and `linux` run in small processes of their own, which import
only the standard library so that they start in a few milliseconds.
"""

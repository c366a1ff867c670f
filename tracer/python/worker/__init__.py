"""What runs in the script's own process.

It may be any Python from 3.8 on, with no unwrangle installed. So these modules import only the
standard library and each other, and reach pandas and numpy only once the script has loaded them.
"""

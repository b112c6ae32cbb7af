"""From the versions of records to the tables that reports read."""

from functools import partial

from netroas.warehouse.engines.base import sql_file

# The text of one of the SQL files here.
fold = partial(sql_file, __file__)

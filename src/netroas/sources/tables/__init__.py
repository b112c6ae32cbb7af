"""Files as users save them (CSV, TSV or workbooks), turned into typed cells. Names no vendor.

A `Table` takes every decision that needs the whole file, and puts them in a `Reading`. From then
on, a row's meaning depends on nothing but that reading and its own payload.
"""

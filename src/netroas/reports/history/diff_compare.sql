-- sqlfluff:dialect:duckdb
-- Rows that share a key, as rejected ones may, are compared as one set.
create temp table compared as
select
    output,
    key,
    greatest(count(*) filter (where side = 0), count(*) filter (where side = 1)) as size,
    sum((2 * side - 1) * (1 + cast(hash(line) as hugeint))) != 0 as differs
from lines
group by output, key;

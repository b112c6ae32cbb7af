-- sqlfluff:dialect:duckdb
select
    output,
    key,
    list(line order by line) filter (where side = 0) as before,
    list(line order by line) filter (where side = 1) as after
from lines
inner join (
    select output, key from compared where differs order by output, key limit $listed
) as sample using (output, key)
group by output, key
order by output, key;

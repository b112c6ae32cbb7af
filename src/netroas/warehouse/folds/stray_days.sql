-- The days on which a table that commits keep up is not what working it out afresh gives.
drop table if exists afresh;
create temp table afresh as select * from {table} where false;
insert into afresh select * from {fresh};

-- Grouping takes DuckDB a sixth of the time that `except all` does.
with both_sides as (
    select *, 1 as side from afresh
    union all
    select *, -1 from {table}
),

strays as (select day from both_sides group by {columns} having sum(side) != 0)

select distinct day from strays;

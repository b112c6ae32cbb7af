drop table if exists changed;
create temp table changed as
with stored as (select {columns} from {table} where known_until = 2147483647 and {within})

select distinct {keys} from (
    (
        select * from stored
        except
        select * from {fresh}
    )
    union all
    (
        select * from {fresh}
        except
        select * from stored
    )
) as differences;
analyze changed;

update {table} set known_until = $commit
where known_until = 2147483647 and {within} and ({keys}) in (select {keys} from changed);

insert into {table} (known_from, {columns})
select $commit, * from {fresh} where ({keys}) in (select {keys} from changed);

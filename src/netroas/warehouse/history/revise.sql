-- Where the versions in `reread` differ from a record's stored ones, they take their place.
drop table if exists revised;
create temp table revised as
with stored as (select * from {table} where replaced_in is null and {within})

select distinct record_id from (
    (
        select * from stored
        except all
        select * from reread
    )
    union all
    (
        select * from reread
        except all
        select * from stored
    )
) as differences;
analyze revised;

update {table} set replaced_in = $commit
where replaced_in is null and {within} and record_id in (select record_id from revised);

insert into {table} select * from reread where record_id in (select record_id from revised);

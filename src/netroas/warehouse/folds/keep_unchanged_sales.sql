-- A row that was folded again and came out as it was goes on, so that history does not grow.
drop table if exists same;
create temp table same as
select ref, payment_id from (
    select {columns} from silver.sales where known_from = $commit
    intersect
    select {columns} from silver.sales where known_until = $commit
) as both_sides;
analyze same;
-- Or the planner takes this commit's rows to be few, and joins them in quadratic time.
analyze silver.sales (known_from, known_until);

delete from silver.sales using same
where sales.ref = same.ref and sales.payment_id = same.payment_id and known_from = $commit;

update silver.sales set known_until = 2147483647 from same
where sales.ref = same.ref and sales.payment_id = same.payment_id and known_until = $commit;

-- Rewrites the payments in `changed`. A row of this very commit was never known, so it just goes.
drop table if exists rewritten;
create temp table rewritten as
select {new_values}
from silver.sales as sales  -- noqa: AL05
inner join changed using (ref, payment_id)
where known_until = 2147483647;

delete from silver.sales using changed
where sales.ref = changed.ref and sales.payment_id = changed.payment_id and known_from = $commit;

update silver.sales set known_until = $commit from changed
where
    sales.ref = changed.ref and sales.payment_id = changed.payment_id and known_until = 2147483647;

insert into silver.sales (known_from, {columns}) select $commit, * from rewritten;

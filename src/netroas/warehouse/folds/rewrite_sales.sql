-- Rewrites the payments in `changed`. A row of this very commit was never known, and needs no copy.
update silver.sales set {assignments} from changed  -- noqa: PRS
where sales.ref = changed.ref and sales.payment_id = changed.payment_id and known_from = $commit;

drop table if exists rewritten;
create temp table rewritten as
select {new_values}
from silver.sales as sales  -- noqa: AL05
inner join changed using (ref, payment_id)
where known_until = 2147483647 and known_from < $commit;

update silver.sales set known_until = $commit from changed
where
    sales.ref = changed.ref and sales.payment_id = changed.payment_id
    and known_until = 2147483647 and known_from < $commit;

insert into silver.sales (known_from, {columns}) select $commit, * from rewritten;

-- Rewrites the payments in `changed`. A row of an earlier commit is closed, and a copy takes over.
insert into silver.sales (known_from, {columns})
select $commit, {columns} from silver.sales
where
    known_until = 2147483647 and known_from < $commit
    and (ref, payment_id) in (select ref, payment_id from changed);

update silver.sales set known_until = $commit
from changed
where
    sales.ref = changed.ref and sales.payment_id = changed.payment_id
    and known_until = 2147483647 and known_from < $commit;

update silver.sales
set {changes}
from changed
where sales.ref = changed.ref
    and sales.payment_id = changed.payment_id
    and known_until = 2147483647;

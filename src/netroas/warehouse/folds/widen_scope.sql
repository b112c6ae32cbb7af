-- Moves the payments and orders in `touched` into `scope`, a row per version, and leaves in
-- `touched` those that share an order with them, or are their parents or children.
-- Versions that no longer stand count here too: the order that they named must be folded again.
drop table if exists reached;
create temp table reached as
select ref, order_ref, parent_ref
from silver.sale_versions
where ref in (select ref from touched);
analyze reached;

insert into scope select * from reached;
analyze scope;

drop table touched;
create temp table touched as
select ref
from (
    select ref from silver.sale_versions
    where order_ref in (select order_ref from reached)
    union all
    select ref from silver.sale_versions
    where order_ref in (select parent_ref from reached where parent_ref is not null)
    union all
    select ref from silver.sale_versions
    where parent_ref is not null and parent_ref in (select order_ref from reached)
) as relatives
where not exists (select 1 from scope where scope.ref = relatives.ref);
analyze touched;

-- Adds to `touched` a linked gateway's payments whose ids a shop's orders name, and the reverse.
drop table if exists named;
create temp table named as
select
    order_alias,
    case when source in (select source from control.order_links) then payment_id end as payment_id
from silver.sale_versions
where ref in (select ref from reached);
analyze named;

insert into touched
select ref
from (
    select ref from silver.sale_versions
    where
        source in (select source from control.order_links)
        and payment_id in (select order_alias from named)
    union all
    select ref from silver.sale_versions
    where order_alias is not null and order_alias in (select payment_id from named)
) as relatives
where not exists (select 1 from scope where scope.ref = relatives.ref);
analyze touched;

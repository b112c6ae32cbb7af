-- Adds to `touched` all of its ancestors and descendants at once, however many generations away.
drop table if exists chained;
create temp table chained as
with recursive chain as (
    select order_ref from silver.sale_versions
    where ref in (select ref from touched)

    union

    select links.other_ref
    from chain
    inner join (
        select order_ref, parent_ref as other_ref from silver.sale_versions
        where parent_ref is not null
        union all
        select parent_ref, order_ref from silver.sale_versions
        where parent_ref is not null
    ) as links using (order_ref)
)

select order_ref from chain;
analyze chained;

insert into touched
select ref from silver.sale_versions as versions
where
    order_ref in (select order_ref from chained)
    and not exists (select 1 from scope where scope.ref = versions.ref);
analyze touched;

-- A payment that is stored under both of its ids keeps the one that it first had by API or webhook.
-- Versions that a replay replaced have their say, so that a new reading renames nothing.
drop table if exists namesakes;
create temp table namesakes as
select distinct ref, alias_ref
from silver.live_sale_versions
where alias_ref is not null and alias_ref in (select ref from scope);
analyze namesakes;

update counted set versions = counted.versions + 1, main_ref = main.ref, main_id = main.payment_id
from (
    with pairs as (
        select ref as one, alias_ref as other from namesakes
        union
        select alias_ref, ref from namesakes
    ),

    candidates as (
        select one, other as ref from pairs
        union all
        select one, one from pairs
    )

    select distinct on (candidates.one) candidates.one, ref, stored.payment_id
    from candidates
    inner join silver.sale_versions as stored using (ref)
    order by
        candidates.one asc, stored.read_at is null and stored.alias_ref is null asc,
        stored.record_id asc, stored.replaced_in asc nulls last
) as main
where counted.ref = main.one;

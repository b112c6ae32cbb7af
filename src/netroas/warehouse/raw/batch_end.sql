-- The last record that fits in a batch. A row of spend may be spread over hundreds of days, so its
-- versions weigh too.
with versions as (
    select record_id as id, count(*) as total from silver.spend_versions
    where record_id between $first and $last
    group by record_id
),

weighed as (
    select
        id,
        sum(coalesce(length(payload), 0) + 200 * coalesce(total, 0)) over (order by id) as size
    from bronze.records
    left join versions using (id)
    where id between $first and $last and source = $source
)

select coalesce(min(id) filter (where size >= $most), max(id)) from weighed;

-- Rejected records that nothing has mended: no later record has the same key or, for a row with no
-- key, no file of the same name came later. A pushed event may be late or a retry, so it mends
-- only as the first to tell of the sale's payment, refund or chargeback.
with first_to_tell as (
    select min(records.id) as id
    from bronze.records as records
    inner join silver.live_sale_versions as versions on records.id = versions.record_id
    where
        records.ref in (select bad.ref from bronze.records as bad where bad.error is not null)
        and versions.status in ('paid', 'refunded', 'charged_back')
    group by records.ref, versions.status
)

select
    records.id,
    records.run_id,
    records.source,
    records.record_key,
    runs.file_name,
    records.file_row,
    records.page,
    records.error
from bronze.records as records
inner join control.runs as runs on records.run_id = runs.id
where
    records.error is not null
    and records.run_id in (select id from control.standing_runs)
    and not exists (
        select 1
        from bronze.records as later
        where
            later.ref = records.ref
            and later.id > records.id
            and (records.read_at is not null or later.run_id != records.run_id)
            and later.run_id in (select id from control.standing_runs)
            and (
                later.page is distinct from 'webhook' or later.read_at is not null
                or later.error is not null or later.id in (select id from first_to_tell)
            )
    )
    and not exists (
        select 1
        from control.runs as later
        where
            records.record_key is null
            and later.source = runs.source
            and later.file_name = runs.file_name
            and later.id > runs.id
            and later.file_reading is not null
            and not later.is_undone
    )

select
    versions.*,
    trackings.description as tracking,
    records.file_row,
    records.page,
    runs.file_name,
    runs.started_at as loaded_at,
    case
        when versions.replaced_in is not null then 'replaced'
        when versions.run_id not in (select id from control.standing_runs) then 'withdrawn'
        else 'standing'
    end as state
from silver.sale_versions as versions
inner join bronze.records as records on versions.record_id = records.id
inner join control.runs as runs on versions.run_id = runs.id
left join silver.trackings as trackings on versions.tracking_key = trackings.tracking_key
where versions.ref in (select ref from scope)
order by versions.record_id, versions.replaced_in nulls last;

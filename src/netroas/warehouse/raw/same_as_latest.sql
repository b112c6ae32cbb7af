-- A live read is old news only if it equals the latest one: paid, disputed, paid again is real.
select
    batch_row, id from (
    select distinct on (incoming.batch_row)
        incoming.batch_row, records.id, records.fingerprint = incoming.fingerprint as is_same
    from incoming
    inner join bronze.records as records using (ref)
    where records.run_id not in (select id from control.withdrawn_runs)
    order by incoming.batch_row asc, records.id desc
) as latest
where is_same;

drop table if exists touched_leads;
create temp table touched_leads as
select distinct customer from silver.lead_versions where record_id >= $first_record;
analyze touched_leads;

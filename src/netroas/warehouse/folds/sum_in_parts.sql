-- Fills silver.latest_sums on PostgreSQL, which shares out the query of a new table, and never that
-- of an insert. With no scan to share, each core takes whole parts, and nothing is left to merge.
set local min_parallel_table_scan_size = '1TB';
set local min_parallel_index_scan_size = '1TB';
create temp table summed_parts as {parts}; -- noqa: PRS
set local min_parallel_table_scan_size to default;
set local min_parallel_index_scan_size to default;

insert into silver.latest_sums
select * from summed_parts
order by day;

drop table summed_parts;

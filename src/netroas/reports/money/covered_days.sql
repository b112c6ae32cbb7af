-- The ranges of days that each source has covered with sales, or with the spend of a channel.
with channels as (select distinct source, channel from silver.places),

-- A source of plain files may hold several channels, and each file covers only its own.
mixed as (select source from channels group by source having count(*) > 1),

listed as (
    select distinct versions.run_id, places.channel
    from silver.spend_versions as versions
    inner join silver.places as places using (place_key)
    where versions.source in (select source from mixed) and versions.replaced_in is null
)

select distinct
    windows.source,
    windows.provides,
    coalesce(listed.channel, channels.channel) as channel,
    windows.first_day,
    windows.last_day
from control.known_windows as windows
left join channels
    on windows.source = channels.source and channels.source not in (select source from mixed)
left join listed on windows.run_id = listed.run_id
where windows.provides in ('sales', 'spend');

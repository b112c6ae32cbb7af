-- A row per sign-up, with the tracking that places it: its own, or a rule's.
select
    leads.*,
    case
        when is_override or (own.campaign_key is null and own.account is null)
            then coalesce(rule_key, tracking_key)
        else tracking_key
    end as origin_key
from silver.leads as leads
left join silver.known_attributions as own on leads.tracking_key = own.origin_key
where
    leads.known_from <= control.as_of() and control.as_of() < leads.known_until
    and control.has_leads()

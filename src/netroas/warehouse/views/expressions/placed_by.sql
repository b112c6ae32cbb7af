-- The evidence that placed a sale, or null where nothing did.
select
    case
        when campaign_key is not null or account is not null or evidence = 'rule'
            then coalesce(evidence, 'order')
    end

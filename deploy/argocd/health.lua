local status = obj.status or {}
local held = {}
local message = "Waiting for Moorline to see this object."
for _, condition in ipairs(status.conditions or {}) do
  held[condition.type] = condition.status == "True"
  if condition.type == "Ready" or held[condition.type] then
    message = condition.message
  end
end
if status.observedGeneration ~= obj.metadata.generation then
  return { status = "Progressing", message = "Waiting for Moorline to see the latest change." }
elseif held.Suspended then
  return { status = "Suspended", message = message }
elseif held.Stalled then
  return { status = "Degraded", message = message }
elseif held.Ready then
  return { status = "Healthy", message = message }
end
return { status = "Progressing", message = message }

return {tostring(call('HLEN', tasks))}

from hub.web import capability, rendering, signing_in

endpoints = [*signing_in.endpoints, *rendering.endpoints, *capability.endpoints]

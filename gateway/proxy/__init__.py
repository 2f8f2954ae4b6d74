"""The shell that joins the cores to sockets. To follow a request from end to end, read `Gateway._forward`.

- The **client** is the app that sent a request, and the **upstream** is the API behind the gateway.
- A **judge** decides the calls of one request's reply, by one revision of the policy, and records them.
"""

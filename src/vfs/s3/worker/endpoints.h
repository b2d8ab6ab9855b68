#pragma once

// aws-c-auth has fixed addresses for STS and the instance's metadata, which AWS's other tools let
// the user change.

namespace shunt::s3::worker {

// Makes every provider obey AWS_ENDPOINT_URL_STS, AWS_ENDPOINT_URL and
// AWS_EC2_METADATA_SERVICE_ENDPOINT. Call it before any provider is made.
void ObeyEndpointVariables();

// Null if it is unset or empty.
const char* Variable(const char* name);

// Ends the program.
[[noreturn]] void Fail(const char* subject, const char* cause);

}  // namespace shunt::s3::worker
